// The one rule for loops and repeated edges, for files, requests and reductions alike.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// What to do with an edge that is listed again, other than once each way with one weight.
// kSumAll adds up even those.
enum class Duplicates { kRefuse, kSum, kFirst, kMax, kSumAll };
inline auto Names(Duplicates) { return std::array{"refuse", "sum", "first", "max", "sum_all"}; }

struct Simplified {
  // Positions in the list as it was given, with earlier < later.
  struct Repeat {
    size_t earlier;
    size_t later;
  };

  size_t loops = 0;     // Entries dropped for joining a vertex to itself.
  size_t mirrored = 0;  // Edges listed once each way with one weight, and kept once.
  size_t merged = 0;    // Entries folded into an earlier one, as `duplicates` asked.
  // With kRefuse, a repeat that is ambiguous. The list then holds all its edges, unchanged.
  std::optional<Repeat> ambiguous;
  // Likewise, the ends of an edge whose repeats cannot be added without losing one.
  std::optional<std::pair<Vertex, Vertex>> lost;
};

// Leaves `edges` fit for a graph's constructor, perhaps in another order, unless the result is
// `ambiguous` or `lost`. Every end must be below `vertices`. Allocates nothing for a list that is
// sorted already, or for a simple graph of at most 64 vertices.
Simplified Simplify(Vertex vertices, std::vector<Edge>& edges,
                    Duplicates duplicates = Duplicates::kRefuse);

// The graph in which repeated edges are added up, and dropped where they cancel.
template <typename Weight>
BasicGraph<Weight> SumEdges(Vertex vertices, std::vector<BasicEdge<Weight>> edges,
                            std::vector<Weight> linear = {});

}  // namespace kstep
