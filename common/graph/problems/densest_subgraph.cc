// The fixed count of vertices of a random graph that has the most edges among them.
#include <cmath>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex n, Random& random) {
  const double count = std::ceil(n * random.LogUniform(0.04, 0.3)),
               p = random.LogUniform(0.03, 0.5);
  Terms qubo = EmptyQubo(n);
  for (Vertex u = 0; u < n; ++u) {
    for (Vertex v = 0; v < u; ++v) {
      if (random.Uniform() < p) qubo.couplings.push_back({v, u, -1});
    }
  }
  AddCount(qubo, count * DrawStrictness(random), Variables(n), count);
  return qubo;
}

}  // namespace

ProblemDefinition densest_subgraph() {
  return {.generate = Generate, .uses_weights = false, .dense = true};
}

}  // namespace kstep::problems
