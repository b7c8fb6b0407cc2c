#include <cmath>
#include <numeric>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/policy/features.h"
#include "common/policy/highway_network.h"
#include "common/policy/lookahead.h"
#include "common/policy/orthogonalize.h"
#include "common/policy/sweep_model.h"
#include "gmock/gmock.h"
#include "hwy/targets.h"

namespace kstep {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

const GraphDistribution kVaried = {
    .nodes = {2, 60}, .p = {0.05, 0.9}, .weights = {{Weights::kSigned, Weights::kGaussian}}};

Model RandomModel(Shape shape) {
  const HighwayNetwork network(shape);
  return {.settings = {{"k", "3"},
                       {"exactly", "false"},
                       {"width", std::to_string(shape.width)},
                       {"layers", std::to_string(shape.layers)}},
          .tensors = network.info().layout.ToTensors(*network.InitialWeights(1))};
}

States StateOf(const Graph& graph, const Sides& sides, int k) {
  States state;
  state.Add(Problem(graph), sides, {}, k);
  return state;
}

TEST(States, AFlipInTheBatchEqualsAFlipOnTheGraph) {
  Random random({2});
  for (int trial = 0; trial < 50; ++trial) {
    const Graph graph = GenerateGraph(kVaried, random);
    Sides sides = RandomSides(graph.vertices(), random);
    const Vertex move = random.Below(graph.vertices());
    States before, after, expected;
    before.Add(Problem(graph), sides, {}, 3);
    after.AddAfterFlip(before, 0, move);
    sides[move] ^= 1;
    expected.Add(Problem(graph), sides, std::vector{move}, 2);
    EXPECT_THAT(after.gains, Pointwise(testing::DoubleNear(1e-12), expected.gains));
    EXPECT_EQ(after.offsets, expected.offsets);
    EXPECT_EQ(after.neighbors, expected.neighbors);
    EXPECT_EQ(after.couplings, expected.couplings);
    EXPECT_EQ(after.steps_left, expected.steps_left);
  }
}

TEST(Features, CountTheCornersOfTrianglesAndSquares) {
  Random random({5});
  for (int trial = 0; trial < 30; ++trial) {
    const Graph graph = GenerateGraph({.nodes = {4, 64}, .p = {0.05, 0.3}}, random);
    const Sides sides = RandomSides(graph.vertices(), random);
    const Vertex n = graph.vertices();
    std::vector<std::vector<double>> j(n, std::vector<double>(n));
    graph.ForEachEdge(
        [&](Vertex u, Vertex v, double w) { j[u][v] = j[v][u] = Coupling(w, sides[u], sides[v]); });
    States states;
    states.Add(Problem(graph), sides, {}, 1);
    Features features;
    ComputeFeatures(states, 0, 1, false, &features);
    for (Vertex v = 0; v < n; ++v) {
      float triangles = 0, squares = 0;
      for (Vertex far = 0; far < n; ++far) {
        int paths = 0;
        for (Vertex u = 0; u < n; ++u) paths += far != v && j[v][u] < 0 && j[u][far] < 0;
        triangles += paths > 0 && j[v][far] > 0;
        squares += paths > 1;
      }
      EXPECT_FLOAT_EQ(features.inputs[v * kInputs + 1], 2 * triangles / (triangles + 1));
      EXPECT_FLOAT_EQ(features.inputs[v * kInputs + 4], 2 * squares / (squares + 1));
    }
  }
}

// With real weights no two flips tie, so there is one greedy continuation from each vertex.
TEST(Continuations, AreWhatGreedyFlipsOnTheGraphGain) {
  Random random({6});
  for (int trial = 0; trial < 40; ++trial) {
    const Graph graph =
        GenerateGraph({.nodes = {8, 20}, .p = {1}, .weights = {{Weights::kGaussian}}}, random);
    const Sides sides = RandomSides(graph.vertices(), random);
    const int k = 1 + trial % 8;
    std::vector<double> best;
    for (Vertex start = 0; start < graph.vertices(); ++start) {
      Cut cut(graph, sides);
      double value = 0, most = -INFINITY;
      for (Vertex v = start, flips = 0; flips < k; ++flips) {
        most = std::max(most, value += cut.gains()[v]);
        cut.Flip(v);
        std::vector<double> gains = cut.gains();
        for (Vertex u = 0; u < gains.size(); ++u) {
          if (cut.sides()[u] != sides[u]) gains[u] = -INFINITY;
        }
        v = std::ranges::max_element(gains) - gains.begin();
      }
      best.push_back(most / Problem(graph).typical());
    }
    std::vector<float> inputs(graph.vertices() * kContinuationInputs);
    WriteContinuations(StateOf(graph, sides, k), 0, inputs.data(), kContinuationInputs);
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      EXPECT_NEAR(inputs[v * kContinuationInputs],
                  std::max(-8.0, (best[v] - std::ranges::max(best)) / 2), 1e-5);
    }
  }
}

TEST(Orthogonalize, KeepsTheSingularVectorsAndEvensTheValuesOnEveryTarget) {
  // Two orthogonal rows of very different lengths, which are thus its singular vectors.
  for (const bool upright : {false, true}) {
    constexpr int kLong = 21;
    const auto at = [&](int r, int c) { return upright ? c * 2 + r : r * kLong + c; };
    std::vector<float> matrix(2 * kLong);
    matrix[at(0, 0)] = 30, matrix[at(0, 20)] = 40, matrix[at(1, 0)] = -0.8, matrix[at(1, 20)] = 0.6;
    std::vector<std::vector<float>> results;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      Orthogonalize(results.emplace_back(matrix), upright ? kLong : 2, upright ? 2 : kLong);
    }
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_THAT(results, testing::Each(results[0]));
    for (const int r : {0, 1}) {
      const float x = results[0][at(r, 0)], y = results[0][at(r, 20)];
      EXPECT_NEAR(std::hypot(x, y), 0.95, 0.3);
      EXPECT_NEAR(std::atan2(y, x), std::atan2(matrix[at(r, 20)], matrix[at(r, 0)]), 1e-3);
    }
  }
}

TEST(Lookahead, ScoresDependNeitherOnTheBatchNorOnTheVectorTarget) {
  Random random({3});
  States batch;
  for (int i = 0; i < 20; ++i) {
    const Graph graph = GenerateGraph(kVaried, random);
    batch.Add(Problem(graph), RandomSides(graph.vertices(), random), {}, 1 + i % 3);
  }
  for (const int width : {16, 32, 48}) {
    const auto policy = LookaheadPolicy::FromModel(RandomModel({width, 2}));
    std::vector<float> alone;
    for (size_t i = 0; i < batch.size(); ++i) {
      States one;
      one.Add(batch, i);
      const std::vector<float> scores = *policy->Scores(one);
      alone.insert(alone.end(), scores.begin(), scores.end());
    }
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(*policy->Scores(batch), alone) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Lookahead, IgnoresNumberingScaleAndWhichSideIsWhich) {
  Random random({4});
  const auto policy = LookaheadPolicy::FromModel(RandomModel({16, 3}));
  const Graph graph = GenerateGraph({.p = {0.3}, .weights = {{Weights::kGaussian}}}, random);
  const Sides sides = RandomSides(graph.vertices(), random);
  std::vector<Vertex> renamed(graph.vertices());
  std::iota(renamed.begin(), renamed.end(), 0);
  random.Shuffle(renamed);
  std::vector<Edge> edges;
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) {
    edges.push_back({renamed[u], renamed[v], w * 1e200});
  });
  Sides opposite(sides.size());
  std::vector<float> expected(sides.size());
  const std::vector<float> scores = *policy->Scores(StateOf(graph, sides, 3));
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    opposite[renamed[v]] = !sides[v];
    expected[renamed[v]] = scores[v];
  }
  EXPECT_THAT(*policy->Scores(StateOf(Graph(graph.vertices(), edges), opposite, 3)),
              Pointwise(FloatNear(1e-4), expected));
}

TEST(Lookahead, RefusesTasksAndTensorsThatDoNotFit) {
  Model model = RandomModel({16, 2});
  const auto policy = LookaheadPolicy::FromModel(model);
  EXPECT_TRUE(policy->CheckTask(2, false).ok());
  EXPECT_THAT(policy->CheckTask(4, false).ToString(), HasSubstr("k = 4"));
  EXPECT_FALSE(policy->CheckTask(3, true).ok());
  model.settings["layers"] = "3";
  EXPECT_FALSE(LookaheadPolicy::FromModel(model).ok());
}

TEST(SweepNetwork, HasTheGradientOfFiniteDifferences) {
  Random random({1});
  std::vector<float> parameters(SweepShape::kParameters), gradient(parameters.size());
  SweepShape::Inputs inputs;
  SweepShape::Outputs d_outputs;
  for (const std::span<float> values : {std::span<float>(parameters), {inputs}, {d_outputs}}) {
    for (float& value : values) value = static_cast<float>(random.Gaussian() / 2);
  }
  AddSweepGradient(parameters, inputs, d_outputs, gradient);
  constexpr float kStep = 2e-3;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto loss = [&](float step) {
      std::vector<float> moved = parameters;
      moved[i] += step;
      const SweepShape::Outputs outputs = SweepOutputs(moved, inputs);
      return std::inner_product(outputs.begin(), outputs.end(), d_outputs.begin(), 0.0);
    };
    ASSERT_NEAR(gradient[i], (loss(kStep) - loss(-kStep)) / (2 * kStep), 2e-3) << i;
  }
}

TEST(SweepNetwork, GivesTheOutputsOfFormatVersion1) {
  Random random({1});
  std::vector<float> old(255);
  for (float& value : old) value = static_cast<float>(random.Gaussian());
  SweepShape::Inputs inputs;
  for (float& value : inputs) value = static_cast<float>(random.Gaussian());
  std::vector<float> units(inputs.begin(), inputs.begin() + 9);
  for (int i = 0; i < 12; ++i)
    units.push_back(
        std::max(std::inner_product(&old[9 * i], &old[9 * i + 9], inputs.begin(), 0.f), 0.f));
  const SweepShape::Outputs outputs = SweepOutputs(WidenSweepParameters(old), inputs);
  for (size_t i = 0; i < outputs.size(); ++i)
    EXPECT_EQ(outputs[i], std::inner_product(units.begin(), units.end(), &old[108 + 21 * i], 0.f));
}

}  // namespace
}  // namespace kstep
