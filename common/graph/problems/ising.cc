// A spin glass in a random field. Each coupling is its edge's weight with a random sign, and the
// fields are standard normal.
#include "common/graph/problem_type.h"

namespace kstep::problems {
namespace {

Terms Pose(const Graph& graph, Random& random) {
  Terms terms = {ProblemKind::kIsing, graph.vertices()};
  for (Vertex v = 0; v < graph.vertices(); ++v) terms.linear.push_back(random.Gaussian());
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    terms.couplings.push_back({u, v, random.Below(2) == 0 ? weight : -weight});
  });
  return terms;
}

}  // namespace

ProblemDefinition ising() { return {.pose = Pose, .stated_as = ProblemKind::kIsing}; }

}  // namespace kstep::problems
