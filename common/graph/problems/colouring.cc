// Colouring a graph with few conflicts. Variable v · k + c gives vertex v colour c. The graph is
// nearly as dense as k colours allow; a third of the graphs are cliques around a hidden colouring.
#include <algorithm>
#include <cmath>
#include <set>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex variables, Random& random) {
  const auto k =
      static_cast<Vertex>(random.LogUniform(4, std::max(std::sqrt(variables / 5.0), 4.0) + 1));
  const Vertex n = std::max((variables + k - 1) / k, 2 * k);
  // At this edge probability, the expected number of proper colourings is about 1.
  const double threshold = 1 - std::exp(-2 * std::log(k) / (1.0 * n / k - 1));
  const bool cliques = random.Below(3) == 0;
  const double p =
      threshold * (cliques ? random.LogUniform(0.4, 0.8) : random.LogUniform(0.7, 0.9));
  std::set<std::pair<Vertex, Vertex>> edges;
  while (static_cast<double>(edges.size()) < p * n * (n - 1) / 2) {
    // Vertex v's hidden colour is v mod k.
    std::vector<Vertex> members;
    for (size_t size = cliques ? std::lround(random.LogUniform(2, k)) : 2; members.size() < size;) {
      const auto v = static_cast<Vertex>(random.Below(n));
      const auto clashes = [&](Vertex u) { return cliques ? u % k == v % k : u == v; };
      if (std::ranges::any_of(members, clashes)) continue;
      for (const Vertex u : members) edges.insert(std::minmax(u, v));
      members.push_back(v);
    }
  }
  Terms qubo = EmptyQubo(n * k);
  const double penalty = DrawStrictness(random);
  for (Vertex v = 0; v < n; ++v) AddCount(qubo, penalty, Variables(k, v * k), 1);
  for (const auto& [u, v] : edges) {
    for (Vertex c = 0; c < k; ++c) qubo.couplings.push_back({u * k + c, v * k + c, 1});
  }
  return qubo;
}

}  // namespace

ProblemDefinition colouring() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
