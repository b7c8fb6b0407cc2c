// The sweep kernel beside its slow twin, and the exact steps beside brute force.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/graph/gain_queue.h"
#include "common/graph/generate.h"
#include "common/solve/annealing.h"
#include "common/solve/merge.h"
#include "common/solve/reduce.h"
#include "common/solve/sweep_policy.h"
#include "common/solve/testing.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace kstep {
namespace {

Sides SidesOf(const Population& population, int replica) {
  Sides sides;
  for (const uint32_t word : population.sides) sides.push_back((word >> replica) & 1);
  return sides;
}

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
  for (int r = 0; r < kReplicas; ++r) population.cuts[r] = CutValue(graph, SidesOf(population, r));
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
      ASSERT_NEAR(population.cuts[r], CutValue(graph, SidesOf(population, r)), 1e-7);
      ASSERT_GE(best.cut, population.cuts[r] - 1e-7);
    }
  }
}

TEST(Annealing, SamplesTheBoltzmannDistribution) {
  const std::vector<Edge> edges = {{0, 1, 1}, {1, 2, -0.5}, {0, 2, 0.8}, {2, 3, 0.3}, {1, 3, 0.6}};
  const Graph graph(4, edges);
  const SweepGraph swept(graph);
  constexpr double kTemperature = 0.9;
  double total = 0, expected = 0;
  for (uint32_t bits = 0; bits < 16; ++bits) {
    const double cut = CutValue(graph, SidesFromBits(bits, 4));
    total += std::exp(2 * cut / kTemperature);
    expected += cut * std::exp(2 * cut / kTemperature);
  }
  std::vector<int16_t> temperatures;
  for (const float scale : swept.scales)
    temperatures.push_back(kTemperature / scale * kTemperatureOne);
  Random random({1});
  Replicas replicas(swept, random);
  double mean = 0;
  constexpr int kSweeps = 20000;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    replicas.Anneal(temperatures);
    const auto cuts = replicas.population().cuts;
    mean += std::accumulate(cuts.begin(), cuts.end(), 0.0) / (kReplicas * kSweeps);
  }
  EXPECT_NEAR(mean, expected / total, 0.005);
}

// The rule as replicas.h states it, in real numbers and with no noise, for one replica.
void FollowSlowly(const SweepGraph& swept, const double (&c)[Coefficients::kCount],
                  std::vector<double>& x, std::vector<double>& m) {
  for (const Vertex v : swept.vertices) {
    double pull = 0, squares = 0;
    for (size_t i = 0; i < swept.graph.degree(v); ++i) {
      const double weight = swept.graph.weights(v)[i];
      pull -= weight * x[swept.graph.neighbors(v)[i]];
      squares += weight * weight;
    }
    const double h = pull / std::sqrt(squares), s = x[v] < 0 ? -1 : 1;
    const double new_x = std::clamp(m[v] + c[0] * h + c[1] * x[v] + c[2] * s, -1.0, 1.0);
    m[v] = c[4] * h + c[5] * x[v] + c[6] * s;
    x[v] = new_x;
  }
}

TEST(Replicas, FollowTheStatedRule) {
  Random random({5});
  const Graph graph =
      GenerateGraph({.nodes = {150}, .p = {0.5}, .weights = {{Weights::kGaussian}}}, random);
  const SweepGraph swept(graph);
  constexpr double kRule[] = {0.7, -0.3, 0.05, 0, 0.4, -0.5, 0.1};
  Coefficients coefficients;
  for (int i = 0; i < Coefficients::kCount; ++i) {
    coefficients.lanes[i].fill(std::lround(kRule[i] * Coefficients::One(i)));
  }
  Replicas replicas(swept, random);
  const Population start = replicas.population();
  for (int sweep = 0; sweep < 3; ++sweep)
    replicas.Follow(std::vector(swept.kinds.size(), coefficients));
  int differences = 0;
  for (int r = 0; r < kReplicas; ++r) {
    std::vector<double> x, m(graph.vertices());
    for (const uint8_t side : SidesOf(start, r)) x.push_back(1 - 2 * side);
    for (int sweep = 0; sweep < 3; ++sweep) FollowSlowly(swept, kRule, x, m);
    const Sides sides = SidesOf(replicas.population(), r);
    for (Vertex v = 0; v < graph.vertices(); ++v) differences += sides[v] != (x[v] < 0);
  }
  // Rounding may tip a vertex that is almost at 0.
  EXPECT_LT(differences, kReplicas * graph.vertices() / 100);
}

TEST(Replicas, AreTheSameOnEveryProcessor) {
  const Graph graph = AnyGraph(7, {300, 300});
  const SweepGraph swept(graph);
  Random initial({1});
  SweepPolicy::Weights weights = SweepPolicy::Shared(SweepPolicy::InitialParameters(initial));
  for (auto& lanes : weights) {
    for (float& weight : lanes) weight += 0.05 * initial.Gaussian();
  }
  const auto run = [&] {
    Annealing annealing(swept);
    SweepPolicy policy(swept, weights);
    Budget budget;
    Random random({2});
    const Population annealed = RunReplicas(swept, annealing, {30}, budget, random);
    const Population followed = RunReplicas(swept, policy, {30}, budget, random);
    return std::tuple(annealed.sides, followed.sides, std::array<double, kReplicas>(followed.cuts));
  };
  const auto expected = run();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(run(), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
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
