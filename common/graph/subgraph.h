// What is left of a graph when most of its vertices are held on their sides.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "common/graph/cut.h"

namespace kstep {

// The graph on `free`, which ascend, numbered in that order. Each edge to another vertex becomes a
// linear term, so that values differ from the whole graph's by one constant. weight(w) and
// linear(v) give the numbers, in any type.
template <typename ToWeight, typename ToLinear>
auto Subgraph(const auto& graph, std::span<const Vertex> free, std::span<const uint8_t> sides,
              ToWeight weight, ToLinear linear) {
  using Weight = decltype(linear(0));
  std::vector<BasicEdge<Weight>> edges;
  std::vector<Weight> terms(free.size());
  // A table of places would cost the whole graph's size, and `free` may be a single vertex.
  std::vector<Vertex> places(free.size() > graph.vertices() / 16 ? graph.vertices() : 0);
  for (Vertex i = 0; i < free.size() && !places.empty(); ++i) places[free[i]] = i;
  for (Vertex i = 0; i < free.size(); ++i) {
    const Vertex v = free[i];
    terms[i] = linear(v);
    for (size_t arc = 0; arc < graph.degree(v); ++arc) {
      const Vertex u = graph.neighbors(v)[arc];
      const Vertex j =
          places.empty() ? std::ranges::lower_bound(free, u) - free.begin() : places[u];
      if (j == free.size() || free[j] != u) {
        terms[i] += Coupling(weight(graph.weights(v)[arc]), 0, sides[u]);
      } else if (i < j) {
        edges.push_back({i, j, weight(graph.weights(v)[arc])});
      }
    }
  }
  return BasicGraph<Weight>(free.size(), edges, std::move(terms));
}

inline Graph Subgraph(const Graph& graph, std::span<const Vertex> free,
                      std::span<const uint8_t> sides) {
  return Subgraph(
      graph, free, sides, [](double weight) { return weight; },
      [&](Vertex v) { return graph.linear(v); });
}

// The sides of `vertices`, in that order.
inline Sides Gather(std::span<const uint8_t> sides, std::span<const Vertex> vertices) {
  Sides some(vertices.size());
  for (size_t i = 0; i < vertices.size(); ++i) some[i] = sides[vertices[i]];
  return some;
}

// Puts such sides back.
inline void Scatter(std::span<const uint8_t> some, std::span<const Vertex> vertices, Sides& sides) {
  for (size_t i = 0; i < vertices.size(); ++i) sides[vertices[i]] = some[i];
}

}  // namespace kstep
