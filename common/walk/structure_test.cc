// Finding constraints in the couplings, and lowering their penalties.
#include "common/graph/cut.h"
#include "common/graph/penalties.h"
#include "common/graph/testing.h"
#include "common/walk/eased.h"
#include "common/walk/equality.h"
#include "common/walk/softening.h"
#include "common/walk/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using testing::Each;
using testing::SizeIs;

TEST(Groups, APermutationIsFoundInAnyOrderOfTheVariables) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Groups groups = FindGroups(Shuffled(seed % 2 ? "tour" : "assignment", 81, seed).graph());
    EXPECT_TRUE(groups.permutation) << seed;
    EXPECT_THAT(groups.members, testing::AllOf(SizeIs(9), Each(SizeIs(9))));
  }
}

TEST(Groups, AColouringHasOneForEachVertex) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Problem problem = Shuffled("colouring", 300, seed);
    const Groups groups = FindGroups(problem.graph());
    ASSERT_FALSE(groups.members.empty());
    EXPECT_FALSE(groups.permutation);
    EXPECT_THAT(groups.members, Each(SizeIs(problem.variables() / groups.members.size())));
  }
}

TEST(Structure, NoneIsSeenWhereThereIsNone) {
  for (const char* type : {"maxcut", "qubo", "ising", "independent_set"}) {
    const Problem problem = Shuffled(type, 200, 1);
    EXPECT_THAT(FindGroups(problem.graph()).members, testing::IsEmpty()) << type;
    EXPECT_FALSE(FindEquality(problem.graph())) << type;
    EXPECT_FALSE(PenaltySplit::Find(problem.graph())) << type;
  }
}

TEST(Equality, ItsLoadsAndCapacityAreTheConstraints) {
  const std::vector<double> weights = {3, 9, 4, 17, 1, 2, 8, 8, 30, 5, 6, 11};
  Terms qubo = EmptyQubo(weights.size());
  qubo.linear[3] = -7;
  qubo.couplings.push_back({1, 8, 5});
  AddEquality(qubo, 50, Variables(weights.size()), weights, 40);
  const Equality equality = FindEquality(Problem::Create(qubo)->graph()).value_or(Equality());
  ASSERT_THAT(equality.loads, SizeIs(weights.size()));
  const double scale = equality.loads[4];
  for (size_t v = 0; v < weights.size(); ++v)
    EXPECT_NEAR(equality.loads[v] / scale, weights[v], 1e-9);
  EXPECT_NEAR(equality.capacity / scale, 40, 1e-9);
}

// Three groups of three and two free variables, with conflicts and small terms of both signs.
Terms SmallOneHot(double penalty, Random& random) {
  Terms qubo = EmptyQubo(11);
  const auto small = [&] { return static_cast<double>(random.Below(9)) - 4; };
  for (Vertex v = 0; v < 11; ++v) {
    qubo.linear[v] = small();
    for (Vertex u = 0; u < v / 3 * 3; ++u) {
      if (random.Below(3) == 0)
        qubo.couplings.push_back({u, v, random.Below(8) ? small() : penalty});
    }
  }
  for (Vertex group = 0; group < 3; ++group) AddCount(qubo, penalty, Variables(3, 3 * group), 1);
  return qubo;
}

// The same problem as Max-Cut, with its linear terms on the edges of one more vertex.
Graph WithHub(const Graph& graph) {
  std::vector<Edge> edges;
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) { edges.push_back({u + 1, v + 1, w}); });
  for (Vertex v = 0; v < graph.vertices(); ++v) edges.push_back({0, v + 1, -graph.linear(v)});
  return {graph.vertices() + 1, edges};
}

TEST(EasedGraph, KeepsTheOptimumAndLosesNothingOnTheWayOut) {
  int lowered = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    Random random({seed});
    const Graph plain = Problem::Create(SmallOneHot(std::pow(4, seed % 5), random))->graph();
    const Graph graph = seed % 2 ? WithHub(plain) : plain;
    const EasedGraph eased(graph);
    double best = -INFINITY, eased_best = -INFINITY, least_lead = INFINITY;
    for (uint32_t bits = 0; bits < 1u << graph.vertices(); ++bits) {
      const Sides sides = SidesFromBits(bits, graph.vertices()), inside = eased.Enter(sides);
      const double value = CutValue(eased.graph(), inside);
      best = std::max(best, CutValue(graph, sides));
      eased_best = std::max(eased_best, value);
      least_lead = std::min(least_lead, CutValue(graph, eased.Leave(inside)) - value);
    }
    EXPECT_EQ(eased_best + least_lead, best) << seed;
    lowered += std::ranges::max(eased.graph().weights()) < std::ranges::max(plain.weights());
  }
  EXPECT_GT(lowered, 60);
}

TEST(PenaltySplit, GivesTheProblemThatTheSofterPenaltyWould) {
  Random random({3}), same({3});
  const Problem steep = *Problem::Create(SmallOneHot(1000, random));
  const Problem soft = *Problem::Create(SmallOneHot(10, same));
  const std::optional<PenaltySplit> found = PenaltySplit::Find(steep.graph());
  if (!found) FAIL();
  const Graph softened = found->With(found->penalty() / 100);
  const double per_violation = 0.99 * found->penalty();
  for (uint32_t bits = 0; bits < 1 << 11; ++bits) {
    const Sides sides = SidesFromBits(bits, 11);
    EXPECT_EQ(CutValue(softened, sides), CutValue(soft.graph(), sides));
    EXPECT_NEAR(CutValue(softened, sides) - CutValue(steep.graph(), sides),
                per_violation * found->Violations(sides), 1e-6);
  }
}

}  // namespace
}  // namespace kstep
