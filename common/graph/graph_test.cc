#include "common/graph/graph.h"

#include <algorithm>
#include <functional>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "gmock/gmock.h"

namespace kstep {
namespace {

using testing::ElementsAre;

TEST(Graph, DoesNotDependOnTheOrderOfEdges) {
  const Graph sorted(4, std::vector<Edge>{{0, 1, 2}, {0, 2, 3}, {1, 2, 5}});
  const Graph shuffled(4, std::vector<Edge>{{2, 1, 5}, {0, 2, 3}, {1, 0, 2}});
  EXPECT_EQ(sorted, shuffled);
  EXPECT_THAT(shuffled.neighbors(2), ElementsAre(0, 1));
  EXPECT_THAT(shuffled.weights(2), ElementsAre(3, 5));
  EXPECT_EQ(shuffled.degree(3), 0);
}

TEST(Cut, GainsEqualTheChangeInValue) {
  Random random({1});
  const Graph graph = GenerateGraph({.p = {0.4}, .weights = {{Weights::kGaussian}}}, random);
  Cut cut(graph, RandomSides(graph.vertices(), random));
  for (int step = 0; step < 100; ++step) {
    const Vertex v = random.Below(graph.vertices());
    const double expected = CutValue(graph, cut.sides()) + cut.gains()[v];
    cut.Flip(v);
    ASSERT_NEAR(CutValue(graph, cut.sides()), expected, 1e-12);
  }
}

TEST(Generate, EveryFamilyIsSimpleAtEverySize) {
  Random random({2});
  for (int trial = 0; trial < 1000; ++trial) {
    const auto family = static_cast<Family>(trial % Names(Family{}).size());
    const Graph graph = GenerateGraph(
        {.families = {{family}}, .nodes = {1, 40}, .p = {0, 1}, .degree = {1, 50}}, random);
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      const auto neighbors = graph.neighbors(v);
      ASSERT_EQ(std::ranges::adjacent_find(neighbors, std::greater_equal<>()), neighbors.end());
      ASSERT_EQ(std::ranges::count(neighbors, v), 0);
      if (family == Family::kRegular || family == Family::kTorus) {
        ASSERT_EQ(graph.degree(v), graph.degree(0));
      }
    }
  }
}

TEST(Generate, ErdosRenyiGivesEveryPairItsProbability) {
  Random random({3});
  int count[6][6] = {};
  for (int trial = 0; trial < 20000; ++trial) {
    GenerateGraph({.nodes = {6}}, random).ForEachEdge([&](Vertex u, Vertex v, double) {
      ++count[u][v];
    });
  }
  for (int u = 0; u < 6; ++u) {
    for (int v = u + 1; v < 6; ++v) EXPECT_NEAR(count[u][v] / 20000.0, 0.15, 0.01);
  }
  EXPECT_EQ(GenerateGraph({.p = {1}}, random).edges(), 190);
}

}  // namespace
}  // namespace kstep
