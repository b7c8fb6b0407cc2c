// A graph's value, written as a QUBO to maximize. Penalties are plain to see in this form:
//
//     value = Σ bare(v) x(v) − Σ cost(u, v) x(u) x(v)
//     field(v) = bare(v) − Σ cost(u, v) x(u)
//
// A variable is on if x is 1. Turning it on gains its field, and turning it off loses its field.
#pragma once

#include <numeric>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

inline double PairCost(double weight) { return 2 * weight; }

// The fields when every variable is off.
inline std::vector<double> BareFields(const Graph& graph) {
  std::vector<double> bare(graph.vertices());
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    bare[v] = std::accumulate(graph.weights(v).begin(), graph.weights(v).end(), graph.linear(v));
  }
  return bare;
}

}  // namespace kstep
