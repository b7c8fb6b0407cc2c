// A random QUBO, with Beasley's coefficients: whole numbers from −100 to 100. Each coupling is such
// a number times its edge's weight.
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Pose(const Graph& graph, Random& random) {
  const auto coefficient = [&] { return static_cast<double>(random.Below(201)) - 100; };
  Terms terms = {ProblemKind::kQubo, graph.vertices()};
  for (Vertex v = 0; v < graph.vertices(); ++v) terms.linear.push_back(coefficient());
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    terms.couplings.push_back({u, v, weight * coefficient()});
  });
  return terms;
}

}  // namespace

ProblemDefinition qubo() { return {.pose = Pose, .stated_as = ProblemKind::kQubo}; }

}  // namespace kstep::problems
