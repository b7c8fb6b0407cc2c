// Random costs under many overlapping constraints, each of which fixes how many of some variables
// are 1. A hidden answer meets them all.
#include <algorithm>
#include <cmath>

#include "common/graph/penalties.h"
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Generate(Vertex n, Random& random) {
  constexpr double kLargestCost = 20;
  const auto cost = [&] { return std::ceil(kLargestCost * random.Uniform()); };
  const double ones = random.LogUniform(0.04, 0.4), degree = random.Below(2) ? 6 : 0;
  const double penalty = std::ceil(kLargestCost * random.LogUniform(0.7, 4));
  Terms qubo = EmptyQubo(n);
  for (Vertex u = 0; u < n; ++u) {
    qubo.linear[u] = cost();
    for (int i = 0; i < degree / 2; ++i)
      qubo.couplings.push_back({u, static_cast<Vertex>(random.Below(n)), cost()});
  }
  // Each layer of constraints deals all the variables out anew. The hidden answer is the first few.
  const auto hidden = static_cast<Vertex>(std::ceil(ones * n));
  std::vector<Vertex> order = Variables(n);
  for (int layers = 2 + static_cast<int>(random.Below(2)); layers > 0; --layers) {
    const auto sets =
        static_cast<Vertex>(std::ceil(hidden / (random.Below(2) ? 1 : random.LogUniform(1, 20))));
    std::span chosen = std::span(order).first(hidden), others = std::span(order).subspan(hidden);
    random.Shuffle(chosen);
    random.Shuffle(others);
    for (Vertex set = 0; set < sets; ++set) {
      std::vector<Vertex> members;
      for (Vertex i = set; i < n; i += sets) members.push_back(order[i]);
      AddCount(qubo, penalty, members,
               static_cast<double>(
                   std::ranges::count_if(members, [&](Vertex v) { return v < hidden; })));
    }
  }
  return qubo;
}

}  // namespace

ProblemDefinition counts() { return {.generate = Generate, .uses_weights = false, .dense = true}; }

}  // namespace kstep::problems
