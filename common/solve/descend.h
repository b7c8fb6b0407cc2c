// The last touch that every method's answer gets.
#pragma once

#include "common/graph/cut.h"
#include "common/graph/graph.h"

namespace kstep {

// Flips vertices until no flip gains more than the rounding error of its own sum.
void Descend(const Graph& graph, Sides& sides);

}  // namespace kstep
