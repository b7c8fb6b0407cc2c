// Minimum bisection: the lightest cut between two sides whose sizes differ by at most one.
//
//   minimize  cut + penalty · (m − ⌊n/2⌋)(m − ⌈n/2⌉),  where m vertices are on side 1
#include <algorithm>
#include <cmath>

#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

// A side that is too large has a vertex of at most the median weighted degree. With a penalty above
// that, moving it gains, so every local optimum is balanced.
double Penalty(const Graph& graph) {
  std::vector<double> degrees(graph.vertices());
  double lightest = INFINITY;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    for (const double weight : graph.weights(v)) {
      degrees[v] += std::abs(weight);
      lightest = std::min(lightest, std::abs(weight));
    }
  }
  if (graph.edges() == 0) return 1;
  const auto median = degrees.begin() + degrees.size() / 2;
  std::ranges::nth_element(degrees, median);
  // The margin must not be lost in rounding.
  return *median + (lightest > *median * 1e-6 ? lightest : *median);
}

Terms Pose(const Graph& graph, Random&) {
  const Vertex n = graph.vertices();
  const double penalty = Penalty(graph);
  Terms terms = {.kind = ProblemKind::kQubo,
                 .variables = n,
                 .linear = std::vector(n, penalty * (1.0 - n)),
                 .offset = penalty * std::floor(n / 2.0) * std::ceil(n / 2.0)};
  terms.couplings.reserve(size_t{n} * (n - 1) / 2);
  std::vector<double> row(n);
  for (Vertex u = 0; u < n; ++u) {
    std::ranges::fill(row, 0);
    for (uint32_t i = 0; i < graph.degree(u); ++i) {
      terms.linear[u] += row[graph.neighbors(u)[i]] = graph.weights(u)[i];
    }
    for (Vertex v = u + 1; v < n; ++v) terms.couplings.push_back({u, v, 2 * (penalty - row[v])});
  }
  return terms;
}

Measures Measure(const Graph& graph, std::span<const uint8_t> sides) {
  const double ones = std::ranges::count(sides, 1);
  return {{"cut", Problem(graph).Objective(sides)},
          {"imbalance", std::abs(2 * ones - graph.vertices())}};
}

}  // namespace

ProblemDefinition bisection() { return {.pose = Pose, .measure = Measure, .dense = true}; }

}  // namespace kstep::problems
