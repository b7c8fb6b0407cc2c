// Problems for the tests of the walk.
#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "common/graph/generate.h"

namespace kstep {

// A random problem of that type, with its variables in a random order.
inline Problem Shuffled(const std::string& type, int nodes, uint64_t seed) {
  GraphDistribution distribution = {.nodes = {nodes}, .p = {6.0 / nodes}};
  SetOption(distribution, "problem", type).IgnoreError();
  Random random({seed});
  Terms terms = GenerateProblem(distribution, random).terms();
  std::vector<Vertex> names(terms.variables);
  std::iota(names.begin(), names.end(), 0);
  random.Shuffle(names);
  for (Edge& edge : terms.couplings) edge = {names[edge.u], names[edge.v], edge.weight};
  const std::vector<double> linear = terms.linear;
  for (Vertex v = 0; v < linear.size(); ++v) terms.linear[names[v]] = linear[v];
  return *Problem::Create(terms);
}

}  // namespace kstep
