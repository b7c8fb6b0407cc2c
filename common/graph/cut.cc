#include "common/graph/cut.h"

#include <utility>

#include "common/graph/sum.h"

namespace kstep {

double CutValue(const Graph& graph, std::span<const uint8_t> sides) {
  Sum value;
  graph.ForEachEdge(
      [&](Vertex u, Vertex v, double weight) { value += weight * (sides[u] ^ sides[v]); });
  for (Vertex v = 0; v < graph.linear().size(); ++v) value += graph.linear(v) * sides[v];
  return value.total();
}

double Lead(const Graph& graph, std::span<const uint8_t> a, std::span<const uint8_t> b) {
  Sum lead;
  graph.ForEachEdge(
      [&](Vertex u, Vertex v, double w) { lead += w * ((a[u] ^ a[v]) - (b[u] ^ b[v])); });
  for (Vertex v = 0; v < graph.linear().size(); ++v) lead += graph.linear(v) * (a[v] - b[v]);
  return lead.total();
}

Sides RandomSides(Vertex vertices, Random& random) {
  Sides sides(vertices);
  uint64_t bits = 0;
  for (Vertex v = 0; v < vertices; ++v) {
    if (v % 64 == 0) bits = random.Bits();
    sides[v] = (bits >> (v % 64)) & 1;
  }
  return sides;
}

Cut::Cut(const Graph& graph, Sides sides)
    : graph_(&graph), sides_(std::move(sides)), gains_(graph.vertices()) {
  for (Vertex v = 0; v < graph.vertices(); ++v) gains_[v] = Gain(graph, sides_, v);
}

void Cut::Flip(Vertex v) {
  const auto neighbors = graph_->neighbors(v);
  const auto weights = graph_->weights(v);
  for (size_t i = 0; i < neighbors.size(); ++i) {
    gains_[neighbors[i]] -= 2 * Coupling(weights[i], sides_[v], sides_[neighbors[i]]);
  }
  gains_[v] = -gains_[v];
  sides_[v] ^= 1;
}

}  // namespace kstep
