// How far back a reheat goes.
#pragma once

#include <cstdint>
#include <span>

#include "common/graph/random.h"
#include "common/sweep/population.h"

namespace kstep {

// A reheat starts every replica from a good cut, part of the way through the rule's schedule. Too
// late a start moves nothing, and too early a one forgets the cut. Where that line lies depends on
// the graph and on the rule, so the start adapts until reheats move a set share of the vertices.
class ReheatDepth {
 public:
  ReheatDepth(double first_progress, double share_to_move)
      : progress_(first_progress), share_to_move_(share_to_move) {}

  // The progress at which the next reheat starts.
  double Next(Random& random) const;

  // Tells it where the replicas of a reheat started, and where they ended.
  void Record(std::span<const uint32_t> start, const Population& ended);

 private:
  double progress_;
  double share_to_move_;
};

}  // namespace kstep
