// Maximum independent set: the most vertices with no edge among them. 1 means chosen.
//
//   minimize  −Σ x(v) + 2 Σ over edges of x(u) x(v)
//
// Dropping a vertex that has a chosen neighbour always gains, so every local optimum is
// independent.
#include <algorithm>

#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Pose(const Graph& graph, Random&) {
  Terms terms = {ProblemKind::kQubo, graph.vertices(), {}, std::vector(graph.vertices(), -1.0)};
  graph.ForEachEdge([&](Vertex u, Vertex v, double) { terms.couplings.push_back({u, v, 2}); });
  return terms;
}

Measures Measure(const Graph& graph, std::span<const uint8_t> chosen) {
  double conflicts = 0;
  graph.ForEachEdge([&](Vertex u, Vertex v, double) { conflicts += chosen[u] && chosen[v]; });
  return {{"size", std::ranges::count(chosen, 1)}, {"conflicts", conflicts}};
}

}  // namespace

ProblemDefinition independent_set() {
  return {.pose = Pose, .measure = Measure, .uses_weights = false};
}

}  // namespace kstep::problems
