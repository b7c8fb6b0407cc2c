// Where an actor's or an oracle's time goes.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace kstep {

struct WorkerStats {
  // Times one unit's computation.
  class Timer {
   public:
    explicit Timer(WorkerStats& stats) : stats_(stats) {}

    // Returns the unit's time in seconds.
    double CountUnit() const {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
      ++stats_.units;
      stats_.busy_seconds += time.count();
      return time.count();
    }

   private:
    WorkerStats& stats_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  std::atomic<bool> joined = false;
  std::atomic<int64_t> units = 0;
  std::atomic<int64_t> failures = 0;
  std::atomic<double> busy_seconds = 0;
};

}  // namespace kstep
