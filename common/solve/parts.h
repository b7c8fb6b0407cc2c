// What can be settled of a graph without a search, and the parts that are left for one.
#pragma once

#include <optional>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// The cut that has every positive term and no negative one, if there is one. No cut can pass it.
std::optional<Sides> SatisfyAll(const Graph& graph);

// Puts lone vertices on their best sides, and with `enumerate` small components too. Returns the
// vertices of the other components.
template <typename Weight>
std::vector<std::vector<Vertex>> SettleSmallComponents(const BasicGraph<Weight>& graph,
                                                       bool enumerate, Sides& sides);

// Components that are searched together, and apart from the rest.
struct Part {
  std::vector<Vertex> vertices;  // Ascending.
  double size = 0;               // Its vertices and edges.
  double share = 0;              // Of the time.
};

// A search judges a cut by its total, in which heavy components drown light ones. So each large
// component is a part, and the small ones make one part for each scale of weights.
std::vector<Part> GroupComponents(const Graph& graph, std::vector<std::vector<Vertex>> components);

}  // namespace kstep
