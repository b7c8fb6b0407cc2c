#include "common/graph/problem_type.h"

#include <bit>
#include <cmath>

#include "common/graph/generate.h"
#include "common/graph/testing.h"
#include "gmock/gmock.h"

namespace kstep {
namespace {

ProblemType Type(const char* name) {
  ProblemType type;
  std::string error;
  EXPECT_TRUE(absl::ParseFlag(name, &type, &error)) << error;
  return type;
}

// Calls check(graph, bits, energy, is_local_optimum, measures) for every state of small graphs.
void ForEveryState(ProblemType type, auto check) {
  Random random({1});
  for (int trial = 0; trial < 60; ++trial) {
    const Graph graph = GenerateGraph(
        {.nodes = {1, 9}, .p = {0.1, 1}, .weights = {{Weights::kUnit, Weights::kHeavyTailed}}},
        random);
    const Problem problem = *type.Pose(graph, random);
    const Vertex n = graph.vertices();
    for (uint32_t bits = 0; bits < 1u << n; ++bits) {
      const double energy = problem.Objective(SidesFromBits(bits, n));
      bool local = true;
      for (Vertex v = 0; v < n; ++v)
        local &= problem.Objective(SidesFromBits(bits ^ 1 << v, n)) >= energy;
      check(graph, bits, energy, local, type.definition().measure(graph, SidesFromBits(bits, n)));
    }
  }
}

TEST(IndependentSet, TheEnergyIsMinusTheSizeAndLocalOptimaAreIndependent) {
  ForEveryState(Type("independent_set"), [](const Graph& graph, uint32_t bits, double energy,
                                            bool local, const Measures& measures) {
    int conflicts = 0;
    graph.ForEachEdge([&](Vertex u, Vertex v, double) { conflicts += bits >> u & bits >> v & 1; });
    EXPECT_TRUE(conflicts > 0 ? !local : energy == -std::popcount(bits));
    EXPECT_EQ(measures, (Measures{{"size", std::popcount(bits)}, {"conflicts", conflicts}}));
  });
}

TEST(Bisection, TheEnergyIsTheCutAndLocalOptimaAreBalanced) {
  ForEveryState(Type("bisection"), [](const Graph& graph, uint32_t bits, double energy, bool local,
                                      const Measures& measures) {
    double cut = 0;
    graph.ForEachEdge(
        [&](Vertex u, Vertex v, double w) { cut += w * ((bits >> u ^ bits >> v) & 1); });
    const int imbalance = std::abs(2 * std::popcount(bits) - static_cast<int>(graph.vertices()));
    EXPECT_TRUE(imbalance > 1 ? !local : std::abs(energy - cut) < 1e-9);
    EXPECT_NEAR(measures[0].second, cut, 1e-9);
    EXPECT_EQ(measures[1].second, imbalance);
  });
}

TEST(ProblemType, RandomQubosAndIsingModelsHaveLinearTermsOfBothSigns) {
  Random random({2});
  for (const ProblemKind kind : {ProblemKind::kQubo, ProblemKind::kIsing}) {
    const Terms terms = GenerateProblem({.problems = {{kind}}}, random).terms();
    EXPECT_EQ(terms.kind, kind);
    EXPECT_THAT(terms.linear, testing::Contains(testing::Lt(0)));
    EXPECT_THAT(terms.linear, testing::Contains(testing::Gt(0)));
  }
}

TEST(ProblemType, ADenseProblemPastItsLimitIsRefused) {
  Random random({3});
  EXPECT_FALSE(Type("bisection").Pose(Graph(ProblemType::kMaxDenseVertices + 1, {}), random).ok());
}

}  // namespace
}  // namespace kstep
