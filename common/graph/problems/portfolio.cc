// Choosing a fixed count of assets, for the least risk less return. Risk comes from a few factors.
#include <algorithm>
#include <cmath>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex n, Random& random) {
  const double count = std::ceil(n * random.LogUniform(0.04, 0.3));
  const auto factors = static_cast<size_t>(random.LogUniform(4, 40));
  std::vector<double> exposures(n * factors);
  for (double& exposure : exposures) exposure = std::round(10 * random.Gaussian());
  const double returns = 100 * std::sqrt(factors) * random.LogUniform(0.5, 5);
  Terms qubo = EmptyQubo(n);
  double largest = 1;
  for (Vertex u = 0; u < n; ++u) {
    qubo.linear[u] = -std::round(returns * random.Gaussian());
    for (Vertex v = 0; v <= u; ++v) {
      double covariance = 0;
      for (size_t f = 0; f < factors; ++f)
        covariance += exposures[u * factors + f] * exposures[v * factors + f];
      qubo.couplings.push_back({v, u, u == v ? covariance : 2 * covariance});
      largest = std::max({largest, std::abs(covariance), std::abs(qubo.linear[u])});
    }
  }
  AddCount(qubo, largest * DrawStrictness(random), Variables(n), count);
  return qubo;
}

}  // namespace

ProblemDefinition portfolio() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
