// Each kernel beside the rules in plain arithmetic.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/sweep/order.h"
#include "common/sweep/replicas.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace kstep {
namespace {

struct Case {
  const char* name;
  Kernel kernel;
  Weights weights;
  bool linear;
};

Graph RandomGraph(const Case& param, int vertices, double p) {
  Random random({5});
  const Graph graph =
      GenerateGraph({.nodes = {vertices}, .p = {p}, .weights = {{param.weights}}}, random);
  std::vector<Edge> edges;
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) { edges.push_back({u, v, w}); });
  std::vector<double> linear(param.linear ? vertices : 0);
  for (double& term : linear) term = std::round(3 * random.Gaussian()) + 0.5;
  return {graph.vertices(), edges, linear};
}

using Rule = std::array<double, Coefficients::kCount>;

// Each kind's rule is this one times a factor of its own.
double FactorOf(size_t kind) { return 1 + 0.1 * (kind % 3); }

std::vector<Coefficients> ByKind(const SweepGraph& swept, const Rule& rule) {
  std::vector<Coefficients> coefficients(swept.kinds.size());
  for (size_t kind = 0; kind < coefficients.size(); ++kind) {
    for (int i = 0; i < Coefficients::kCount; ++i)
      coefficients[kind].lanes[i].fill(Coefficients::Stored(i, rule[i] * FactorOf(kind)));
  }
  return coefficients;
}

// The rule as replicas.h states it, in real numbers and with no noise, for one replica.
void FollowSlowly(const SweepGraph& swept, const Rule& rule, std::vector<double>& x,
                  std::vector<double>& m) {
  const double levels = swept.kernel == Kernel::kUnit    ? kUnitLevels
                        : swept.kernel == Kernel::kDense ? kDenseLevels
                                                         : 1e9;
  const Graph& graph = swept.graph;
  for (const SweepGraph::Group& group : swept.groups) {
    Rule c = rule;
    for (double& coefficient : c) coefficient *= FactorOf(group.kind);
    for (uint32_t position = group.begin; position < group.end; ++position) {
      const Vertex v = swept.vertices[position];
      double pull = -graph.linear(v), squares = 0;
      for (size_t i = 0; i < graph.degree(v); ++i) {
        const double weight = graph.weights(v)[i];
        pull -= weight * std::round(levels * x[graph.neighbors(v)[i]]) / levels;
        squares += weight * weight;
      }
      const double h = pull / std::sqrt(squares), s = x[v] < 0 ? -1 : 1;
      const double new_x = std::clamp(m[v] + c[0] * h + c[1] * x[v] + c[2] * s, -1.0, 1.0);
      m[v] = c[4] * h + c[5] * x[v] + c[6] * s;
      x[v] = new_x;
    }
  }
}

constexpr Rule kNoisy = {2.2, -0.3, -0.2, 0.3, 0.5, -0.7, -0.2};

class EveryKernel : public testing::TestWithParam<Case> {};

TEST_P(EveryKernel, FollowsTheStatedRule) {
  constexpr Rule kRule = {0.7, -0.3, 0.05, 0, 0.4, -0.5, 0.1};
  // The second has degrees too high for one sum of bytes.
  for (const double p : {0.1, 0.5}) {
    const Graph graph = RandomGraph(GetParam(), 210, p);
    const SweepGraph swept(graph, GetParam().kernel);
    const std::vector<Coefficients> coefficients = ByKind(swept, kRule);
    int differences = 0;
    for (uint64_t runs = 0; runs < kReplicas; runs += swept.replicas()) {
      Random random({runs});
      const auto replicas = Replicas::Create(swept, random);
      const Population start = replicas->population();
      replicas->Prepare({coefficients});
      for (int sweep = 0; sweep < 2; ++sweep) replicas->Sweep();
      const Population end = replicas->population();
      for (int r = 0; r < start.size; ++r) {
        std::vector<double> x, m(graph.vertices());
        for (const uint8_t side : start.SidesOf(r)) x.push_back(1 - 2 * side);
        for (int sweep = 0; sweep < 2; ++sweep) FollowSlowly(swept, kRule, x, m);
        const Sides sides = end.SidesOf(r);
        for (Vertex v = 0; v < graph.vertices(); ++v) differences += sides[v] != (x[v] < 0);
      }
    }
    // Rounding may tip a vertex that is near 0 or between two levels, and then its neighbours.
    EXPECT_LT(differences, kReplicas * graph.vertices() / 20) << p;
  }
}

TEST_P(EveryKernel, AnnealingSamplesTheBoltzmannDistribution) {
  constexpr int kVertices = 6;
  constexpr double kTemperature = 3;
  const Graph graph = RandomGraph(GetParam(), kVertices, 0.8);
  const SweepGraph swept(graph, GetParam().kernel);
  double total = 0, expected = 0;
  for (uint32_t bits = 0; bits < 1 << kVertices; ++bits) {
    Sides sides;
    for (int v = 0; v < kVertices; ++v) sides.push_back((bits >> v) & 1);
    const double cut = CutValue(graph, sides);
    total += std::exp(2 * cut / kTemperature);
    expected += cut * std::exp(2 * cut / kTemperature);
  }
  std::vector<int16_t> temperatures;
  for (const Vertex v : swept.vertices) {
    const auto weights = graph.weights(v);
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    temperatures.push_back(Nearest16(kTemperature / std::sqrt(squares) * kTemperatureOne));
  }
  Random random({1});
  const auto replicas = Replicas::Create(swept, random);
  replicas->Prepare({.temperatures = temperatures});
  constexpr int kSamples = 100'000;
  double mean = 0;
  for (int samples = 0; samples < kSamples; samples += swept.replicas()) {
    replicas->Sweep();
    const auto cuts = replicas->population().cuts;
    mean += std::accumulate(cuts.begin(), cuts.end(), 0.0) / kSamples;
  }
  EXPECT_NEAR(mean, expected / total, 0.03);
}

TEST_P(EveryKernel, StartsWhereToldAndKnowsItsCuts) {
  // Enough vertices for the dense kernel's sums to take several parts.
  const Graph graph = RandomGraph(GetParam(), 333, 0.3);
  const SweepGraph swept(graph, GetParam().kernel);
  Random random({1});
  std::vector<uint32_t> start(graph.vertices());
  for (uint32_t& word : start) word = random.Bits() & (~0u >> (kReplicas - swept.replicas()));
  const auto replicas = Replicas::Create(swept, random, start);
  EXPECT_EQ(replicas->population().sides, start);
  const std::vector<Coefficients> coefficients = ByKind(swept, kNoisy);
  for (int run = 0; run < 3; ++run) {
    replicas->Prepare({coefficients});
    for (int sweep = 0; sweep < 10; ++sweep) replicas->Sweep();
    replicas->Quench();
    const Population population = replicas->population();
    for (int r = 0; r < population.size; ++r)
      ASSERT_NEAR(population.cuts[r], CutValue(graph, population.SidesOf(r)), 1e-8);
  }
}

TEST_P(EveryKernel, IsTheSameOnEveryProcessorAndAnyThreads) {
  const Graph graph = RandomGraph(GetParam(), 333, 0.14);
  const SweepGraph swept(graph, GetParam().kernel);
  const std::vector<Coefficients> coefficients = ByKind(swept, kNoisy);
  const std::vector<int16_t> temperatures(graph.vertices(), kTemperatureOne / 2);
  const auto run = [&](int threads) {
    Random random({2});
    const auto replicas = Replicas::Create(swept, random, {}, threads);
    PerReplica<float> scores = {};
    for (const Stage& stage : {Stage{.temperatures = temperatures}, Stage{coefficients}}) {
      replicas->Prepare(stage);
      for (int sweep = 0; sweep < 20; ++sweep) replicas->SweepAndScore(scores);
    }
    replicas->Quench();
    const Population population = replicas->population();
    return std::tuple(population.sides, std::array<double, kReplicas>(population.cuts),
                      std::array<float, kReplicas>(scores));
  };
  const auto expected = run(1);
  EXPECT_EQ(run(3), expected);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(run(1), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

INSTANTIATE_TEST_SUITE_P(
    Sweep, EveryKernel,
    testing::Values(Case{"weighted", Kernel::kWeighted, Weights::kGaussian, true},
                    Case{"unit", Kernel::kUnit, Weights::kUnit, false},
                    Case{"signed", Kernel::kUnit, Weights::kSigned, false},
                    Case{"signed_with_fields", Kernel::kUnit, Weights::kSigned, true},
                    Case{"dense_bytes", Kernel::kDense, Weights::kSigned, true},
                    Case{"dense_pairs", Kernel::kDense, Weights::kGaussian, false},
                    Case{"huge", Kernel::kHuge, Weights::kGaussian, true}),
    [](const auto& info) { return info.param.name; });

TEST(Replicas, ScoresFollowTheCutsAndResamplingCopies) {
  for (const Kernel kernel : {Kernel::kWeighted, Kernel::kUnit}) {
    const Graph graph = RandomGraph({"", kernel, Weights::kSigned, true}, 300, 0.05);
    const SweepGraph swept(graph, kernel);
    Random random({1});
    const auto replicas = Replicas::Create(swept, random);
    // This rule keeps every side.
    const std::vector<Coefficients> still = ByKind(swept, {0, 0, 2});
    replicas->Prepare({still});
    PerReplica<float> scores = {};
    replicas->SweepAndScore(scores);
    const Population before = replicas->population();
    const double unit = std::max(1.0, std::abs(std::ranges::max(graph.linear(), {}, fabs)) / 7);
    for (int r = 1; r < kReplicas; ++r)
      EXPECT_NEAR((scores[r] - scores[0]) * unit / kFieldOne / 4, before.cuts[r] - before.cuts[0],
                  0.5);
    std::array<int, kReplicas> parents;
    parents.fill(7);
    replicas->Resample(parents);
    replicas->Quench();
    const Population after = replicas->population();
    EXPECT_EQ(after.SidesOf(0), after.SidesOf(31));
    EXPECT_GT(after.cuts[0], before.cuts[7]);
  }
}

TEST(DenseMatrix, KeepsWeightsThatNeedTwoBytes) {
  const Graph graph = RandomGraph({"", Kernel::kDense, Weights::kHeavyTailed, true}, 500, 1);
  const SweepGraph swept(graph, Kernel::kDense);
  Random random({1});
  const auto replicas = Replicas::Create(swept, random);
  for (int quench = 0; quench < 20; ++quench) replicas->Quench();
  const std::vector<double> gains = Cut(graph, replicas->population().SidesOf(0)).gains();
  EXPECT_EQ(swept.matrix.value().planes, 2);
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const auto weights = graph.weights(v);
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    EXPECT_LT(gains[v], 0.002 * std::sqrt(squares));
  }
}

TEST(ChooseKernel, GoesByDensityWeightsAndLocality) {
  using enum Family;
  const auto choice = [](const GraphDistribution& distribution) {
    Random random({1});
    return ChooseKernel(GenerateGraph(distribution, random));
  };
  EXPECT_EQ(choice({{{kComplete}}, {600}}), Kernel::kDense);
  EXPECT_EQ(choice({{{kErdosRenyi}}, {600}, {0.05}, {}, {{Weights::kSigned}}}), Kernel::kUnit);
  EXPECT_EQ(choice({{{kErdosRenyi}}, {600}, {0.05}, {}, {{Weights::kUniform}}}), Kernel::kWeighted);
  EXPECT_EQ(choice({{{kErdosRenyi}}, {100'000}, {1e-4}}), Kernel::kHuge);
  EXPECT_EQ(choice({{{kCubicLattice}}, {100'000}}), Kernel::kUnit);
}

TEST(LocalOrder, BringsTheNeighboursOfAShuffledLatticeTogether) {
  Random random({1});
  const Graph torus = GenerateGraph({{{Family::kTorus}}, {10'000}}, random);
  std::vector<Vertex> ids(torus.vertices()), places(torus.vertices());
  std::iota(ids.begin(), ids.end(), 0);
  random.Shuffle(ids);
  std::vector<Edge> edges;
  torus.ForEachEdge([&](Vertex u, Vertex v, double) { edges.push_back({ids[u], ids[v]}); });
  const std::vector<Vertex> order = LocalOrder({torus.vertices(), edges}).value();
  ASSERT_EQ(order.size(), torus.vertices());
  for (Vertex i = 0; i < order.size(); ++i) places[order[i]] = i;
  for (const Edge& edge : edges) ASSERT_LT(std::abs(1.0 * places[edge.u] - places[edge.v]), 400);
}

}  // namespace
}  // namespace kstep
