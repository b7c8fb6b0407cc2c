// Our hand-written backward pass, beside Torch's automatic one.
#include "common/evaluation/draw.h"
#include "common/policy/highway_network.h"
#include "gmock/gmock.h"
#include "hwy/targets.h"
#include "learner/network/torch_network.h"

namespace kstep {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// Unit weights bring exact ties, and the smallest states have fewer rows than the pool has places.
States SomeStates(Random& random) {
  States states;
  for (int i = 0; i < 24; ++i) {
    const Problem problem(GenerateGraph(
        {.nodes = {1, 30}, .p = {0.1, 0.9}, .weights = {{Weights::kUnit, Weights::kGaussian}}},
        random));
    states.Add(problem, DrawSides(problem, StateKind::kMixed, random), {}, 1 + i % 5);
  }
  return states;
}

// The scores, and then the gradient of the sum of their sines.
std::vector<float> Results(const Network& network, std::span<const float> weights,
                           const States& states) {
  std::vector<float> results, gradient(weights.size());
  const auto derivative = [&](size_t, size_t, std::span<float> scores) {
    for (float& score : scores) score = std::cos(results.emplace_back(score)) / states.size();
  };
  EXPECT_TRUE(network.AddGradient(weights, states, derivative, gradient).ok());
  results.insert(results.end(), gradient.begin(), gradient.end());
  return results;
}

TEST(Network, HighwayEqualsTorchAndIsTheSameOnEveryTarget) {
  Random random({3});
  const States states = SomeStates(random);
  for (const Shape shape : {Shape{16, 4}, Shape{32, 2, true}, Shape{48, 3}}) {
    const HighwayNetwork ours(shape);
    std::vector<float> weights = *ours.InitialWeights(1);
    for (float& weight : weights) weight += 0.05 * random.Gaussian();
    const std::vector<float> results = Results(ours, weights, states);
    EXPECT_THAT(Results(**MakeTorchNetwork(shape, "cpu"), weights, states),
                Pointwise(FloatNear(5e-4), results));
    if (const auto on_gpu = MakeTorchNetwork(shape, "cuda"); on_gpu.ok()) {
      EXPECT_THAT(Results(**on_gpu, weights, states), Pointwise(FloatNear(5e-3), results));
    }
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(Results(ours, weights, states) == results) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace kstep
