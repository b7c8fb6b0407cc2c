// Cuts of a graph, and what flipping a vertex gains.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/graph.h"
#include "common/graph/random.h"

namespace kstep {

// J(u, v) = w(u, v) s(u) s(v): what the edge adds to the cut when one of its ends is flipped.
template <typename Weight>
Weight Coupling(Weight weight, uint8_t side_u, uint8_t side_v) {
  return weight * (1 - 2 * (side_u ^ side_v));
}

// g(v): what flipping v adds to the value. A linear term acts as a coupling to side 0.
template <typename Weight>
Weight Gain(const BasicGraph<Weight>& graph, std::span<const uint8_t> sides, Vertex v) {
  const auto neighbors = graph.neighbors(v);
  const auto weights = graph.weights(v);
  Weight gain = Coupling(graph.linear(v), sides[v], 0);
  for (size_t i = 0; i < neighbors.size(); ++i) {
    gain += Coupling(weights[i], sides[v], sides[neighbors[i]]);
  }
  return gain;
}

// The total weight of the edges between the two sides, and of the linear terms on side 1.
double CutValue(const Graph& graph, std::span<const uint8_t> sides);

// CutValue(a) − CutValue(b), however small beside either.
double Lead(const Graph& graph, std::span<const uint8_t> a, std::span<const uint8_t> b);

Sides RandomSides(Vertex vertices, Random& random);

// A cut that keeps every vertex's gain up to date. The graph must outlive it.
class Cut {
 public:
  Cut(const Graph& graph, Sides sides);

  // Takes time in proportion to v's degree.
  void Flip(Vertex v);

  const Graph& graph() const { return *graph_; }
  const Sides& sides() const { return sides_; }
  const std::vector<double>& gains() const { return gains_; }

 private:
  const Graph* graph_;
  Sides sides_;
  std::vector<double> gains_;
};

}  // namespace kstep
