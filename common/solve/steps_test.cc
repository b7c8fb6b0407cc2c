// The steps that the sweep methods share, beside brute force.
#include <algorithm>
#include <cmath>

#include "common/graph/gain_queue.h"
#include "common/graph/generate.h"
#include "common/solve/annealing.h"
#include "common/solve/merge.h"
#include "common/solve/reduce.h"
#include "common/solve/reheats.h"
#include "common/solve/round_lengths.h"
#include "common/solve/testing.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

TEST(Reduction, KeepsTheOptimum) {
  size_t removed = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const Graph graph = AnyGraph(seed, {1, 13});
    const Reduction reduction(graph);
    removed += graph.vertices() - reduction.core().vertices();
    const Sides sides = reduction.Expand(BruteForce(reduction.core()).sides);
    ASSERT_NEAR(CutValue(graph, sides), BruteForce(graph).cut, 1e-9) << seed;
  }
  EXPECT_GT(removed, 1000);
}

TEST(Reduction, NeverWorsensACut) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Graph graph = AnyGraph(seed, {10, 200});
    Random random({seed});
    const Sides sides = RandomSides(graph.vertices(), random);
    const Reduction reduction(graph);
    ASSERT_GE(CutValue(graph, reduction.Expand(reduction.Restrict(sides))),
              CutValue(graph, sides) - 1e-9);
  }
}

TEST(Merge, TakesTheBestOfEachComponent) {
  // Each parent is right on a different copy of one graph, and arbitrary on the others.
  const Graph part = AnyGraph(3, {12, 12});
  const ScoredCut optimum = BruteForce(part);
  std::vector<Edge> edges;
  const Vertex n = part.vertices();
  Population population;
  Random random({1});
  for (Vertex copy = 0; copy < kReplicas; ++copy) {
    part.ForEachEdge([&](Vertex u, Vertex v, double w) {
      edges.push_back({copy * n + u, copy * n + v, w});
    });
    for (Vertex v = 0; v < n; ++v) population.sides.push_back(uint32_t{optimum.sides[v]} << copy);
  }
  const Graph graph(kReplicas * n, edges);
  for (int r = 0; r < kReplicas; ++r) population.cuts[r] = CutValue(graph, population.SidesOf(r));
  ScoredCut best = ScoredCut::Of(graph, Sides(graph.vertices()));
  Merge(graph, population, kReplicas, Budget(), random, best);
  ASSERT_GT(optimum.cut, 0);
  EXPECT_NEAR(best.cut, kReplicas * optimum.cut, 1e-9);
}

TEST(Merge, IsNeverWorseThanAParentAndKnowsItsCut) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Graph graph = AnyGraph(seed, {20, 1500});
    const SweepGraph swept(graph);
    Annealing annealing(swept);
    Budget budget;
    Random random({seed});
    const Population population = RunReplicas(swept, annealing, {20}, budget, random);
    ScoredCut best = ScoredCut::Of(graph, RandomSides(graph.vertices(), random));
    Merge(graph, population, kReplicas, budget, random, best);
    ASSERT_NEAR(best.cut, CutValue(graph, best.sides), 1e-7);
    for (int r = 0; r < kReplicas; ++r) {
      ASSERT_NEAR(population.cuts[r], CutValue(graph, population.SidesOf(r)), 1e-7);
      ASSERT_GE(best.cut, population.cuts[r] - 1e-7);
    }
  }
}

TEST(RoundLengths, GrowWhileRoundsFallShortAndShrinkWhenTheyAgree) {
  const Graph graph = AnyGraph(1, {1000, 1000});
  RoundLengths lengths{SweepGraph(graph)};
  const double first = lengths.Next(1e9);
  for (int round = 0; round < 20; ++round) lengths.Record(9, 10);
  const double grown = lengths.Next(1e9);
  EXPECT_GT(grown, 2 * first);
  lengths.Record(11, 10);
  EXPECT_EQ(lengths.Next(1e9), grown);
  for (int round = 0; round < 20; ++round) lengths.Record(11, 11);
  EXPECT_EQ(lengths.Next(1e9), first);
  EXPECT_EQ(lengths.Next(1.5 * first), 1.5 * first);
}

TEST(ReheatDepth, SettlesWhereItsShareMoves) {
  constexpr int kVertices = 1000;
  ReheatDepth depth(0.8, 0.2);
  Random random({1});
  double mean = 0;
  for (int reheat = 0; reheat < 200; ++reheat) {
    const double progress = depth.Next(random);
    // Here a reheat moves 0.2 of the vertices if it starts at 0.4.
    Population ended = {.sides = std::vector<uint32_t>(kVertices), .size = 1};
    std::fill_n(ended.sides.begin(), static_cast<int>(kVertices * (1 - progress) / 3), 1);
    depth.Record(std::vector<uint32_t>(kVertices), ended);
    if (reheat >= 100) mean += progress / 100;
  }
  EXPECT_NEAR(mean, 0.4, 0.02);
}

TEST(GainQueue, FindsTheHighestKey) {
  Random random({1});
  for (const Vertex n : {1, 2, 7, 64, 100}) {
    GainQueue queue(n);
    std::vector<int64_t> keys(n);
    queue.Fill(n, [&](Vertex v) { return keys[v] = random.Below(1000); });
    for (int change = 0; change < 500; ++change) {
      const Vertex v = random.Below(n);
      queue.Set(v, keys[v] = random.Below(1000));
      ASSERT_EQ(keys[queue.Top()], std::ranges::max(keys));
    }
  }
}

}  // namespace
}  // namespace kstep
