// What a person sees while training runs.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "learner/evaluator.h"

namespace kstep {

// One line that is redrawn on a terminal, and a log line now and then elsewhere.
class Progress {
 public:
  // `last_update` is where the run ends if nothing stops it sooner.
  Progress(int64_t last_update, bool may_stop_sooner);
  ~Progress();

  // Cheap to call for every update. `states` is the run's total. Evaluation runs beside training,
  // so the latest is of an earlier update.
  void Show(int64_t update, double states, const std::optional<Judged>& latest);

 private:
  struct Mark {
    std::chrono::steady_clock::time_point time;
    int64_t update;
    double states;
  };

  const int64_t last_update_;
  const bool may_stop_sooner_;
  const bool redraws_;
  std::optional<Mark> first_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace kstep
