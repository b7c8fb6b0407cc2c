// What a solve has achieved so far, and whether it should go on.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "common/solve/solve.h"

namespace kstep {

class SolveProgress {
 public:
  // The clock starts now. Both arguments must outlive it.
  SolveProgress(const Problem& problem, const SolveOptions& options)
      : problem_(problem), options_(options), started_(options.clock()) {}

  double started() const { return started_; }

  // Records an answer's objective, if it is the best so far. Safe on any thread.
  void Note(double objective, int64_t steps) {
    const std::lock_guard lock(mutex_);
    if (!trace_.empty()) {
      if (!IsBetter(objective, trace_.back().objective)) return;
      steps = std::max(steps, trace_.back().steps);
    }
    trace_.push_back({options_.clock() - started_, steps, objective});
    if (options_.on_improvement) options_.on_improvement(objective);
    if (options_.target && !IsBetter(*options_.target, objective)) reached_target_ = true;
  }

  bool IsBetter(double a, double b) const { return problem_.maximizes() ? a > b : a < b; }
  bool reached_target() const { return reached_target_; }

  // Asks the user's `stop`, so it is for the calling thread alone. Once true, it stays true.
  bool Interrupted() { return interrupted_ = interrupted_ || (options_.stop && options_.stop()); }
  bool was_interrupted() const { return interrupted_; }

  std::vector<TracePoint> TakeTrace() {
    const std::lock_guard lock(mutex_);
    return std::move(trace_);
  }

 private:
  const Problem& problem_;
  const SolveOptions& options_;
  const double started_;
  std::atomic<bool> reached_target_ = false;
  bool interrupted_ = false;
  std::mutex mutex_;
  std::vector<TracePoint> trace_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace kstep
