#include "common/rpc/link.h"

#include <unistd.h>

#include <algorithm>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/process/child.h"
#include "common/process/signals.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, learner, "", "The learner to work for, as HOST:PORT");
ABSL_FLAG(absl::Duration, learner_timeout, absl::Minutes(5),
          "Give up when the learner has been out of reach for this long, such as 30s, 1h or inf");

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFirstPause(10);
constexpr std::chrono::milliseconds kLongestPause(250);

// What the learner says to a worker that it will never take. Anything else may pass.
bool IsRefusal(const absl::Status& status) {
  return absl::IsUnauthenticated(status) || absl::IsFailedPrecondition(status) ||
         absl::IsInvalidArgument(status) || absl::IsUnimplemented(status);
}

// A learner with another token has another TLS key, so no stream ever starts that it could refuse.
bool MayHaveAnotherToken(const LinkOptions& options, const absl::Status& status) {
  return options.security.authority.empty() &&
         absl::StrContains(absl::AsciiStrToLower(status.message()), "handshake") &&
         AnswersInPlainText(options.learner);
}

}  // namespace

FlagGroup LinkFlags() { return {"The learner", {"learner", "learner_timeout"}}; }

bool LearnerIsGiven() { return !absl::GetFlag(FLAGS_learner).empty(); }

absl::StatusOr<LinkOptions> LinkOptionsFromFlags(Security security) {
  if (!LearnerIsGiven()) return Invalid("--learner=HOST:PORT is needed");
  KSTEP_ASSIGN_OR_RETURN(Address learner,
                         At("--learner", ParseAddress(absl::GetFlag(FLAGS_learner))));
  return LinkOptionsFromFlags(std::move(security), std::move(learner));
}

absl::StatusOr<LinkOptions> LinkOptionsFromFlags(Security security, Address learner) {
  const absl::Duration timeout = absl::GetFlag(FLAGS_learner_timeout);
  if (timeout <= absl::ZeroDuration()) return Invalid("--learner_timeout must be more than 0");
  KSTEP_RETURN_IF_ERROR(FallBackOnUsersToken(security));
  return LinkOptions{std::move(learner), std::move(security), absl::ToChronoNanoseconds(timeout)};
}

absl::Status CheckSize(const google::protobuf::Message& message) {
  if (message.ByteSizeLong() <= kMaxMessageBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("a work unit of ", message.ByteSizeLong() >> 20,
                                                   " MiB is over the limit of ",
                                                   kMaxMessageBytes >> 20, " MiB"));
}

// Each stay has a channel of its own, because gRPC's backoff after a failed look-up of a name grows
// to two minutes and cannot be set.
Link::Link(const LinkOptions& options, const std::stop_token& stop)
    : cancel_on_stop_(stop, [this] { Cancel(); }),
      stub_(v1::Learner::NewStub(Dial(options.learner, options.security))) {
  Sign(context_, options.security.token);
  stream_ = stub_->Join(&context_);
}

bool Link::Greet(v1::Hello::Role role) {
  v1::WorkerMessage hello;
  hello.mutable_hello()->set_role(role);
  hello.mutable_hello()->set_version(Version());
  if (IsChild()) hello.mutable_hello()->set_child(getpid());
  v1::LearnerMessage answer;
  if (!Write(hello) || !Read(answer)) return false;
  welcome_ = std::move(*answer.mutable_welcome());
  return true;
}

bool Link::Write(const v1::WorkerMessage& message) {
  const std::lock_guard lock(write_mutex_);
  return stream_->Write(message);
}

absl::Status Link::Close() {
  // gRPC gives the status only once every message before it has been read.
  for (v1::LearnerMessage unread; Read(unread);) {
  }
  return FromGrpc(stream_->Finish());
}

absl::Status StayJoined(const LinkOptions& options, v1::Hello::Role role, WorkerStats& stats,
                        const std::stop_token& stop,
                        const std::function<absl::Status(Link&)>& work) {
  const std::string learner = "the learner at " + options.learner.ToString();
  // The learner speaks for its own children.
  const auto level = IsChild() ? spdlog::level::debug : spdlog::level::info;
  Clock::time_point last_seen = Clock::now();
  std::chrono::milliseconds pause = kFirstPause;
  int other_keys = 0;  // In a row. One or two could be a learner that restarts.
  while (true) {
    Link link(options, stop);
    if (link.Greet(role)) {
      spdlog::log(level, "joined {}", learner);
      stats.joined = true;
      const absl::Status error = work(link);
      stats.joined = false;
      if (!error.ok()) {
        link.Cancel();
        link.Close().IgnoreError();
        return error;
      }
      last_seen = Clock::now();
      pause = kFirstPause;
    }
    const absl::Status end = link.Close();
    if (end.ok()) spdlog::log(level, "training is done");
    if (end.ok() || stop.stop_requested()) return absl::OkStatus();
    if (IsRefusal(end)) return At("refused by " + learner, end);
    other_keys = MayHaveAnotherToken(options, end) ? other_keys + 1 : 0;
    if (other_keys == 3) {
      return absl::UnauthenticatedError(absl::StrCat(
          "refused by ", learner,
          options.security.token_is_local ? ": it needs a token; set KSTEP_TOKEN or --token_file"
                                          : ": the token is not the learner's"));
    }
    if (pause == kFirstPause && other_keys == 0)
      spdlog::log(level, "waiting for {}: {}", learner, std::string(end.message()));
    if (Clock::now() - last_seen >= options.timeout) {
      return At(absl::StrCat("gave up on ", learner, " after --learner_timeout=",
                             absl::FormatDuration(absl::FromChrono(options.timeout))),
                end);
    }
    if (!SleepFor(pause, stop)) return absl::OkStatus();
    pause = std::min(2 * pause, kLongestPause);
  }
}

}  // namespace kstep
