#include "learner/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "spdlog/spdlog.h"

namespace kstep {

using std::chrono::milliseconds;

Progress::Progress(int64_t last_update, bool may_stop_sooner, Sink sink)
    : last_update_(last_update),
      may_stop_sooner_(may_stop_sooner),
      sink_(std::move(sink)),
      redraws_(!sink_ && isatty(STDERR_FILENO) && spdlog::should_log(spdlog::level::info)) {}

Progress::~Progress() {
  if (redraws_) std::fputs("\r\033[K", stderr);
}

void Progress::Show(int64_t update, double states, const std::optional<Judged>& latest) {
  constexpr double kSecondsBeforeForecast = 3;
  const auto now = std::chrono::steady_clock::now();
  if (sink_) {
    if (now < next_) return;
    next_ = now + milliseconds(200);
    return sink_(update, last_update_, latest ? latest->evaluation.summary : "");
  }
  // Rates start at the first update, and so leave out the wait for workers.
  if (!first_) first_ = {now, update, states};
  const auto elapsed = std::chrono::duration_cast<milliseconds>(now - first_->time);
  // A log's first line waits a little for an evaluation. After a resume, the next may be far off.
  const bool waits = !latest && !redraws_ && elapsed < milliseconds(2000);
  if (now < next_ || update == first_->update || waits) return;
  next_ = now + (redraws_ ? milliseconds(100)
                          : std::clamp(elapsed / 4, milliseconds(200), milliseconds(30'000)));

  const double seconds = std::chrono::duration<double>(now - first_->time).count();
  std::string line = absl::StrCat("update ", update);
  if (latest)
    absl::StrAppend(&line, "  ", latest->evaluation.summary, " as of update ", latest->update);
  absl::StrAppendFormat(&line, "  |  %.0f states/s", (states - first_->states) / seconds);
  // The first updates share the cores with many evaluations, and so foretell too long a run.
  if (seconds >= kSecondsBeforeForecast) {
    const double left = seconds * (last_update_ - update) / (update - first_->update);
    absl::StrAppendFormat(&line, "  %s%s left", may_stop_sooner_ ? "at most " : "",
                          absl::FormatDuration(absl::Ceil(absl::Seconds(left), absl::Seconds(1))));
  }
  if (redraws_) {
    // With wrapping off, a narrow terminal cuts the line short and it stays one line.
    absl::FPrintF(stderr, "\r\033[K\033[?7l%s\033[?7h\r", line);
  } else {
    spdlog::info("{}", line);
  }
}

void Progress::ShowLimit(const ClusterStats& stats, double evaluation_seconds) {
  constexpr double kFirstSeconds = 3, kLaterSeconds = 30;
  constexpr int kLeastUpdates = 3;
  const Period next = {std::chrono::steady_clock::now(), stats, evaluation_seconds};
  if (!period_) period_ = next;
  const double seconds = std::chrono::duration<double>(next.start - period_->start).count();
  if (seconds < (limit_.empty() ? kFirstSeconds : kLaterSeconds) ||
      stats.updates < period_->stats.updates + kLeastUpdates)
    return;
  const std::string limit = DescribeLimit(period_->stats, stats, seconds,
                                          evaluation_seconds - period_->evaluation_seconds);
  period_ = next;
  if (std::exchange(limit_, limit) == limit) return;
  if (redraws_) std::fputs("\r\033[K", stderr);
  spdlog::info("{}", limit);
}

}  // namespace kstep
