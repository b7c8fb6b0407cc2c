// What every search keeps, and how it tells of it.
#pragma once

#include <functional>
#include <utility>

#include "common/graph/cut.h"

namespace kstep {

// A cut with its value.
struct Answer {
  Sides sides;
  double cut = 0;

  static Answer Of(const Graph& graph, Sides sides) {
    const double cut = CutValue(graph, sides);
    return {std::move(sides), cut};
  }
};

// Called with each better cut that a search finds.
using OnBetter = std::function<void(const Answer&)>;

}  // namespace kstep
