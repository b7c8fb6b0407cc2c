// How much a search may still do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

#include "common/base/stop.h"

namespace kstep {

inline constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();
inline constexpr int64_t kNoStepLimit = std::numeric_limits<int64_t>::max();

// Seconds since some fixed moment. Safe on any thread.
using SecondsClock = std::function<double()>;

// One thread's budget. With no deadline, nothing that a search does depends on the clock.
struct Budget {
  SecondsClock clock = [] { return 0.0; };
  double deadline = kNoTimeLimit;
  int64_t max_steps = kNoStepLimit;
  StopCheck stop;
  // About the seconds that one plain pass over the graph takes. Work that cannot be cut short is
  // reckoned in passes, and begun only if it fits.
  double pass_seconds = 0;
  int64_t steps = 0;  // Taken so far.

  double seconds_left() const { return deadline - clock(); }
  int64_t steps_left() const { return max_steps - steps; }

  bool HasTimeFor(double passes) const {
    return !(stop && stop()) && seconds_left() > passes * pass_seconds;
  }
  bool Spent() const { return steps_left() <= 0 || !HasTimeFor(0); }

  bool limited() const { return deadline != kNoTimeLimit || max_steps != kNoStepLimit; }

  // The same, ending after that many more seconds or steps at the latest.
  Budget Slice(double seconds, double more_steps) const {
    Budget slice = *this;
    if (seconds < seconds_left()) slice.deadline = clock() + seconds;
    if (max_steps != kNoStepLimit && more_steps < static_cast<double>(steps_left()))
      slice.max_steps = steps + static_cast<int64_t>(more_steps);
    return slice;
  }

  // The same, ending that many passes sooner.
  Budget Sparing(double passes) const {
    Budget shorter = *this;
    shorter.deadline -= passes * pass_seconds;
    return shorter;
  }
};

// Counts steps that are too short to read the clock for each.
class Pacer {
 public:
  explicit Pacer(Budget& budget) : budget_(budget) {}

  void Step(size_t edges_visited) { Steps(1, edges_visited); }

  void Steps(int count, size_t edges_visited_by_each) {
    budget_.steps += count;
    work_ += count * (edges_visited_by_each + 4);
  }

  bool Spent() {
    if (work_ < kWorkBetweenChecks) return budget_.steps_left() <= 0;
    if (budget_.Spent()) return true;
    work_ = 0;
    return false;
  }

 private:
  static constexpr size_t kWorkBetweenChecks = 1 << 12;

  Budget& budget_;
  size_t work_ = 0;
};

}  // namespace kstep
