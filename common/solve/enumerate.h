// Tries every cut of a small graph.
#pragma once

#include <cstddef>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// The work doubles with each vertex, and is about a millisecond for this many.
inline constexpr Vertex kMostEnumerated = 26;

// The `count` best cuts, best first, or all if there are fewer. Without `mirrors`, a graph with no
// linear terms gives only one of each cut and its mirror image. They are as exact as sums of
// Weight.
template <typename Weight>
std::vector<Sides> BestCuts(const BasicGraph<Weight>& graph, size_t count, bool mirrors = false);

}  // namespace kstep
