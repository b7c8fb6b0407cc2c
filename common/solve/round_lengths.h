// How long each round of a sweep search is.
#pragma once

#include "common/sweep/sweep_graph.h"

namespace kstep {

// Too short a round never finds the best cut, and too long a one finds the same few cuts that
// several short ones would. So the length adapts: it grows while rounds fall short of the best cut
// so far, and shrinks when one finds that cut again.
class RoundLengths {
 public:
  explicit RoundLengths(const SweepGraph& swept);

  // The next round's sweeps, if the budget has `left`. On a large graph the first few are shorter,
  // so that a good cut is at hand early.
  double Next(double left);

  // Tells it what the round found, beside the best before it.
  void Record(double cut, double best_before);

  // From now on each round is merged into the best cut, so short ones do, as long as they gain.
  void StartMerged(double sweeps);

  // Whether a round this long is worth ending with reheats.
  bool WorthReheats(double sweeps) const;

 private:
  double shortest_;
  double longest_;
  double length_;
  double ramp_;  // The most that the next round may have, for the sake of an early cut.
  bool merged_ = false;
};

}  // namespace kstep
