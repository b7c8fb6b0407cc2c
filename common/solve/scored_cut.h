// What every search keeps, and how it tells of it.
#pragma once

#include <functional>
#include <utility>

#include "common/graph/cut.h"

namespace kstep {

// A cut with its value.
struct ScoredCut {
  Sides sides;
  double cut = 0;

  static ScoredCut Of(const Graph& graph, Sides sides) {
    const double cut = CutValue(graph, sides);
    return {std::move(sides), cut};
  }
};

// Who hears of a search's cuts.
struct Listener {
  // Told of each better cut, with the steps that the search has taken.
  std::function<void(const Sides&, int64_t steps)> on_better;
  // If set, told of each local optimum that a run or a restart ends at.
  std::function<void(const Sides&)> on_sample;
  // Whether it has heard enough.
  std::function<bool()> satisfied;
};

}  // namespace kstep
