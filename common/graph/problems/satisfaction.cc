// A random constraint satisfaction problem, as an independent set. Variable v · d + a gives unknown
// v the value a, and each constraint forbids a quarter of the pairs of values of two unknowns.
// There are about as many constraints as still leave a solution, or in a third of the problems
// fewer, and then the values have costs.
#include <algorithm>
#include <cmath>
#include <set>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex variables, Random& random) {
  constexpr double kForbidden = 0.25;
  const auto d =
      static_cast<Vertex>(std::max(4.0, std::sqrt(variables) * random.LogUniform(0.4, 0.9)));
  const Vertex n = std::max((variables + d - 1) / d, 2u);
  std::set<std::pair<Vertex, Vertex>> clashes;
  for (Vertex u = 0; u < n * d; ++u) {
    for (Vertex v = u - u % d; v < u; ++v) clashes.emplace(v, u);
  }
  const bool weighted = random.Below(3) == 0;
  const double constraints =
      (weighted ? random.LogUniform(0.2, 0.8) : random.LogUniform(0.9, 1.05)) * n * std::log(d) /
      -std::log(1 - kForbidden);
  for (int i = 0; i < constraints; ++i) {
    const auto u = static_cast<Vertex>(random.Below(n));
    const auto v = static_cast<Vertex>((u + 1 + random.Below(n - 1)) % n);
    for (Vertex pair = 0; pair < d * d; ++pair) {
      if (random.Uniform() < kForbidden)
        clashes.insert(std::minmax(u * d + pair / d, v * d + pair % d));
    }
  }
  Terms qubo = {ProblemKind::kQubo, n * d, {}, std::vector(n * d, -1.0)};
  const double worth = weighted ? std::round(random.LogUniform(100, 1000)) : 1;
  for (double& term : qubo.linear)
    term = (weighted ? static_cast<double>(random.Below(100)) : 0) - worth;
  const double penalty = 2 * worth * DrawStrictness(random);
  for (const auto& [u, v] : clashes) qubo.couplings.push_back({u, v, penalty});
  return qubo;
}

}  // namespace

ProblemDefinition satisfaction() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
