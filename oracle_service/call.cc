#include "oracle_service/call.h"

#include <algorithm>
#include <new>
#include <type_traits>

#include "common/base/options.h"
#include "common/base/status.h"
#include "common/rpc/transport.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpc/grpc.h"
#include "grpcpp/support/proto_buffer_reader.h"

namespace kstep {
namespace {

// The most memory that parsing could take, found without parsing.
template <typename Request>
absl::StatusOr<double> ParsingCost(grpc::ByteBuffer& bytes) {
  // A number of one byte becomes four, in an array that an arena keeps every earlier size of.
  constexpr double kGrowth = 17, kBytesPerQuery = 400;
  if (std::is_same_v<Request, v1::PackedRequest>) return 3.0 * bytes.Length();
  size_t queries = 0;
  if (std::is_same_v<Request, v1::LabelRequest>) {
    using Wire = google::protobuf::internal::WireFormatLite;
    grpc::ProtoBufferReader reader(&bytes);
    google::protobuf::io::CodedInputStream stream(&reader);
    for (uint32_t tag; queries <= kMaxRequestQueries && (tag = stream.ReadTag()) != 0 &&
                       Wire::SkipField(&stream, tag);) {
      queries += Wire::GetTagFieldNumber(tag) == v1::LabelRequest::kQueriesFieldNumber;
    }
  }
  KSTEP_RETURN_IF_ERROR(CheckRequestSize(queries, 0));
  return kGrowth * bytes.Length() + kBytesPerQuery * queries;
}

}  // namespace

void Calls::Drain() {
  // A client that does not read its answer must not keep the server up.
  constexpr absl::Duration kTimeToSend = absl::Seconds(10);
  const auto is_zero = +[](int* count) { return *count == 0; };
  draining_ = true;
  const absl::MutexLock lock(&mutex_);
  mutex_.Await(absl::Condition(is_zero, &working_));
  mutex_.AwaitWithTimeout(absl::Condition(is_zero, &unsent_), kTimeToSend);
}

int Calls::Count(int& count, int change) {
  const absl::MutexLock lock(&mutex_);
  return count += change;
}

absl::Status Call::Check() const {
  KSTEP_RETURN_IF_ERROR(FromGrpc(Admit(context_, calls_.options_.token)));
  if (place_ <= calls_.options_.max_calls) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      "the server has its limit of calls in hand (--max_calls=", calls_.options_.max_calls, ")"));
}

void Call::Abort(const absl::Status& status) {
  grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(status.code()),
                               std::string(status.message()).c_str(), nullptr);
}

bool Call::IsCancelled() {
  const std::lock_guard lock(asking_);
  return context_.IsCancelled();
}

template <typename Request, typename Response>
Call::RoundTrip<Request, Response>::~RoundTrip() {
  if (received_) call_.calls_.Count(call_.calls_.unsent_, -1);
}

template <typename Request, typename Response>
bool Call::RoundTrip<Request, Response>::Receive(
    bool paced, const std::function<bool(grpc::ByteBuffer*)>& read) {
  Calls& calls = call_.calls_;
  grpc::ByteBuffer bytes;
  calls.budget_
      .AwaitRead(
          paced, [&] { return call_.IsCancelled(); }, [&] { received_ = read(&bytes); })
      .IgnoreError();
  if (!received_) return false;
  calls.Count(calls.unsent_, 1);
  calls.Count(calls.working_, 1);
  try {
    status_ =
        calls.draining_ ? absl::UnavailableError("the server is shutting down") : Admit(bytes);
  } catch (const std::bad_alloc&) {
    status_ = OutOfMemory();
  }
  return true;
}

// What the work costs is known only once the request is parsed. If there is no room for it then,
// the parsed form is dropped for the wait, and made again.
template <typename Request, typename Response>
absl::Status Call::RoundTrip<Request, Response>::Admit(grpc::ByteBuffer& bytes) {
  const StopCheck stop = [&] { return call_.IsCancelled(); };
  KSTEP_ASSIGN_OR_RETURN(const double parsing, ParsingCost<Request>(bytes));
  KSTEP_RETURN_IF_ERROR(claim_.Await(parsing, bytes.Length(), stop));
  KSTEP_ASSIGN_OR_RETURN(const Cost cost, Parse(bytes));
  const double held = std::max<double>(arena_->SpaceAllocated(), bytes.Length()) + bytes.Length();
  for (threads_ = cost.threads; threads_ > 1; --threads_) {
    if (held + cost.Bytes(threads_) <= call_.calls_.budget_.capacity()) break;
  }
  if (claim_.TryResize(held + cost.Bytes(threads_))) return absl::OkStatus();
  arena_.reset();
  KSTEP_RETURN_IF_ERROR(claim_.Await(held + cost.Bytes(threads_), bytes.Length(), stop));
  return Parse(bytes).status();
}

template <typename Request, typename Response>
absl::StatusOr<Cost> Call::RoundTrip<Request, Response>::Parse(const grpc::ByteBuffer& bytes) {
  google::protobuf::ArenaOptions options;
  options.max_block_size = 1 << 16;
  arena_ = std::make_unique<google::protobuf::Arena>(options);
  request_ = Request::default_instance().New(arena_.get());
  response_ = Response::default_instance().New(arena_.get());
  grpc::ByteBuffer shared = bytes;
  grpc::ProtoBufferReader reader(&shared);
  if (!request_->ParseFromZeroCopyStream(&reader))
    return Invalid("the request is no ", request_->GetTypeName());
  return call_.calls_.answerer_.CostOf(*request_);
}

template <typename Request, typename Response>
absl::Status Call::RoundTrip<Request, Response>::Answer() {
  Calls& calls = call_.calls_;
  try {
    if (status_.ok())
      status_ = calls.answerer_.Answer(*request_, response_, threads_,
                                       [&] { return call_.IsCancelled(); });
  } catch (const std::bad_alloc&) {
    status_ = OutOfMemory();
  }
  if (!status_.ok()) arena_.reset();
  // A slow reader keeps only its messages.
  claim_.TryResize(arena_ ? 2.0 * arena_->SpaceAllocated() + response_->ByteSizeLong() : 0);
  calls.Count(calls.working_, -1);
  if (absl::IsCancelled(status_) && std::chrono::system_clock::now() >= call_.context_.deadline()) {
    return absl::DeadlineExceededError("the caller's deadline passed");
  }
  const auto as_field = [](absl::string_view name, absl::string_view value) {
    return absl::StrCat(name, value.empty() ? "" : " ", value);
  };
  return status_.ok() ? status_
                      : absl::Status(status_.code(), SpellOptions(status_.message(), as_field));
}

template class Call::RoundTrip<v1::LabelRequest, v1::LabelResponse>;
template class Call::RoundTrip<v1::PackedRequest, v1::PackedResponse>;
template class Call::RoundTrip<v1::SolveRequest, v1::SolveResponse>;

}  // namespace kstep
