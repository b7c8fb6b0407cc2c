// What a person sees while training runs.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "learner/cluster/stats.h"
#include "learner/evaluator.h"

namespace kstep {

// One line that is redrawn on a terminal, and a log line now and then elsewhere.
class Progress {
 public:
  // Takes the place of that line. It is called a few times a second, on the training loop's thread,
  // with the updates done, the last one, and the latest evaluation in words.
  using Sink = std::function<void(int64_t update, int64_t last_update, const std::string& summary)>;

  // `last_update` is where the run ends if nothing stops it sooner.
  Progress(int64_t last_update, bool may_stop_sooner, Sink sink);
  ~Progress();

  // Cheap to call for every update. `states` is the run's total. Evaluation runs beside training,
  // so the latest is of an earlier update.
  void Show(int64_t update, double states, const std::optional<Judged>& latest);

  // Now and then, logs what limits the speed, if that has changed. The arguments are totals.
  void ShowLimit(const ClusterStats& stats, double evaluation_seconds);

 private:
  struct Mark {
    std::chrono::steady_clock::time_point time;
    int64_t update;
    double states;
  };

  struct Period {
    std::chrono::steady_clock::time_point start;
    ClusterStats stats;
    double evaluation_seconds;
  };

  const int64_t last_update_;
  const bool may_stop_sooner_;
  const Sink sink_;
  const bool redraws_;
  std::optional<Mark> first_;
  std::chrono::steady_clock::time_point next_;
  std::optional<Period> period_;
  std::string limit_;
};

}  // namespace kstep
