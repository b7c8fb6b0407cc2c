// Quadratic assignment: the least sum of flow times distance. Variable a · m + b puts facility a at
// place b. The places lie on a grid, or have random distances.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex variables, Random& random) {
  const auto m = static_cast<int>(std::ceil(std::sqrt(std::max(variables, 9u))));
  const auto width = static_cast<int>(random.Below(2) * std::sqrt(m));
  const double busy = random.LogUniform(0.3, 1);
  std::vector<double> flows(m * m), distances(m * m);
  double busiest = 1;
  for (int a = 0; a < m; ++a) {
    for (int b = 0; b < a; ++b) {
      const auto flow = static_cast<double>(1 + random.Below(10));
      flows[a * m + b] = flows[b * m + a] = random.Uniform() < busy ? flow : 0;
      distances[a * m + b] = distances[b * m + a] =
          width > 0 ? std::abs(a / width - b / width) + std::abs(a % width - b % width)
                    : static_cast<double>(random.Below(100));
    }
  }
  for (int a = 0; a < m; ++a)
    busiest = std::max(busiest, std::accumulate(&flows[a * m], &flows[a * m] + m, 0.0));
  const double mean = std::accumulate(distances.begin(), distances.end(), 0.0) / (m * m);
  Terms qubo = PermutationQubo(m, std::ceil(busiest * mean + 1) * DrawStrictness(random));
  for (Vertex u = 0; u < qubo.variables; ++u) {
    for (Vertex v = 0; v < u; ++v) {
      const double cost = flows[u / m * m + v / m] * distances[u % m * m + v % m];
      if (cost > 0) qubo.couplings.push_back({v, u, cost});
    }
  }
  return qubo;
}

}  // namespace

ProblemDefinition assignment() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
