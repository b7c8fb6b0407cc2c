// The shortest round trip through random cities. Variable a · m + b visits city a at time b.
#include <algorithm>
#include <cmath>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex variables, Random& random) {
  const auto m = static_cast<Vertex>(std::ceil(std::sqrt(std::max(variables, 9u))));
  // Half the maps have their cities in clusters.
  const double spread = random.Below(2) ? 0.25 : 0;
  std::vector<std::pair<double, double>> cities;
  for (Vertex a = 0; a < m; ++a) {
    const auto [x, y] = a > 3 && spread > 0 ? cities[random.Below(a)] : std::pair(0.0, 0.0);
    const double reach = 300 * (a > 3 && spread > 0 ? spread : 1);
    const double east = reach * (random.Uniform() - 0.5);
    cities.emplace_back(x + east, y + reach * (random.Uniform() - 0.5));
  }
  std::vector<Edge> legs;
  double longest = 1;
  for (Vertex a = 0; a < m; ++a) {
    for (Vertex c = 0; c < m; ++c) {
      const double length = std::round(
          std::hypot(cities[a].first - cities[c].first, cities[a].second - cities[c].second));
      longest = std::max(longest, length);
      for (Vertex b = 0; b < m && a != c; ++b)
        legs.push_back({a * m + b, c * m + (b + 1) % m, length});
    }
  }
  Terms qubo = PermutationQubo(m, longest * DrawStrictness(random));
  qubo.couplings.insert(qubo.couplings.end(), legs.begin(), legs.end());
  return qubo;
}

}  // namespace

ProblemDefinition tour() { return {.generate = Generate, .uses_weights = false, .dense = true}; }

}  // namespace kstep::problems
