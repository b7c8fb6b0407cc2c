// The most valuable items within a capacity. The last variables are the binary digits of the slack.
// A third of the problems also fix how many items are taken.
// Values follow weights more or less closely, and in half the problems some pairs add value too.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex items, Random& random) {
  const double heaviest = random.LogUniform(20, 200), freedom = random.LogUniform(0.1, 2);
  std::vector<double> weights(items);
  for (double& weight : weights) weight = std::ceil(heaviest * (1 - random.Uniform()));
  const auto capacity = static_cast<uint64_t>(
      1 + std::accumulate(weights.begin(), weights.end(), 0.0) * random.LogUniform(0.1, 0.6));
  Terms qubo = EmptyQubo(items + std::bit_width(capacity));
  const double pairs = random.Below(2) ? 20.0 / items : 0;
  for (Vertex u = 0; u < items; ++u) {
    qubo.linear[u] = -std::ceil(weights[u] + freedom * heaviest * random.Uniform());
    for (Vertex v = 0; v < u && pairs > 0; ++v) {
      if (random.Uniform() < pairs)
        qubo.couplings.push_back({v, u, -std::ceil(heaviest * random.Uniform() / 4)});
    }
  }
  for (uint64_t digit = 1; digit <= capacity; digit *= 2)
    weights.push_back(static_cast<double>(digit));
  const double penalty = std::ceil((4 + freedom) * heaviest);
  if (random.Below(3) == 0) {
    const double fitting = static_cast<double>(capacity) / (heaviest / 2);
    AddCount(qubo, penalty, Variables(items), std::ceil(fitting * random.LogUniform(0.7, 1.1)));
  }
  AddEquality(qubo, penalty * DrawStrictness(random), Variables(qubo.variables), weights,
              static_cast<double>(capacity));
  return qubo;
}

}  // namespace

ProblemDefinition knapsack() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
