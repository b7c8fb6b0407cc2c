#include "common/solve/descend.h"

#include <cmath>
#include <limits>
#include <vector>

namespace kstep {
namespace {

double RoundingError(const Graph& graph, Vertex v) {
  double size = 0;
  for (const double weight : graph.weights(v)) size += std::abs(weight);
  return size * std::numeric_limits<double>::epsilon() / 2 * graph.degree(v);
}

}  // namespace

void Descend(const Graph& graph, Sides& sides) {
  std::vector<uint8_t> unsettled(graph.vertices(), true);
  for (bool flipped = true; flipped;) {
    flipped = false;
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      if (!unsettled[v]) continue;
      unsettled[v] = false;
      const double gain = Gain(graph, sides, v);
      if (gain <= 0 || gain <= RoundingError(graph, v)) continue;
      sides[v] ^= 1;
      flipped = true;
      for (const Vertex u : graph.neighbors(v)) unsettled[u] = true;
    }
  }
}

}  // namespace kstep
