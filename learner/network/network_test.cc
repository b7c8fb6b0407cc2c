#include "learner/network/network.h"

#include <cmath>

#include "common/evaluation/draw.h"
#include "common/evaluation/labels.h"
#include "common/policy/lookahead.h"
#include "gmock/gmock.h"
#include "hwy/targets.h"
#include "learner/network/optimizer.h"

namespace kstep {
namespace {

using testing::FloatNear;
using testing::Pointwise;

constexpr Backend kReference = {.fused = false, .double_precision = true};

std::vector<float> SomeWeights(Shape shape) {
  Random random({1});
  std::vector<float> weights = InitialWeights(shape, random);
  for (float& weight : weights) weight += 0.05 * random.Gaussian();
  return weights;
}

// Unit weights bring exact ties, and the smallest states have fewer rows than the pool has places.
States SomeStates(Random& random) {
  States states;
  for (int i = 0; i < 16; ++i) {
    const Problem problem(GenerateGraph(
        {.nodes = {1, 30}, .p = {0.1, 0.9}, .weights = {{Weights::kUnit, Weights::kGaussian}}},
        random));
    states.Add(problem, DrawSides(problem, StateKind::kMixed, random), {}, 1 + i % 3);
  }
  return states;
}

// The actor's probabilities are a little off, so that some ratios are clipped and some are not.
TrainingStates SomeBatch(Shape shape) {
  Random random({2});
  TrainingStates batch{{SomeStates(random)}, {SomeStates(random)}};
  batch.imitation.optimal = LabelStates(batch.imitation.states, false)->optimal;
  TrainingStates::Reinforcement& moves = batch.reinforcement;
  std::vector<float> policy = ScoreRows(shape, SomeWeights(shape), moves.states);
  Softmax(moves.states, policy);
  moves.episodes = 20;
  for (int i = 0; i < 60; ++i) {
    moves.rows.push_back(random.Below(policy.size()));
    moves.probabilities.push_back(policy[moves.rows.back()] * (0.7 + 0.6 * random.Uniform()));
    moves.advantages.push_back(random.Gaussian());
  }
  return batch;
}

template <typename Check>
void OnEveryTarget(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Network, HighwayScoresEqualTorchsOnEveryTarget) {
  Random random({3});
  const States states = SomeStates(random);
  for (const Shape shape : {Shape{16, 4}, Shape{32, 2}, Shape{48, 3}}) {
    const std::vector<float> weights = SomeWeights(shape);
    const auto equal = Pointwise(FloatNear(2e-4),  //
                                 *ScoreRowsInTorch(shape, kReference, weights, states));
    OnEveryTarget([&] {
      EXPECT_THAT(ScoreRows(shape, weights, states), equal);
      EXPECT_THAT(*ScoreRowsInTorch(shape, {}, weights, states), equal);
    });
  }
}

TEST(Network, LossesAreTheirDefinitions) {
  const Shape shape = {16, 2};
  const TrainingStates batch = SomeBatch(shape);
  const auto policy_on = [&](const States& states) {
    std::vector<float> policy = ScoreRows(shape, SomeWeights(shape), states);
    Softmax(states, policy);
    return policy;
  };
  const auto& [labelled, optimal] = batch.imitation;
  std::vector<float> policy = policy_on(labelled);
  double imitation = 0, reinforcement = 0;
  for (size_t state = 0; state < labelled.size(); ++state) {
    double hit = 0;
    for (size_t row = labelled.starts[state]; row < labelled.starts[state + 1]; ++row) {
      hit += optimal[row] * policy[row];
    }
    imitation -= std::log(hit) / labelled.size();
  }
  const TrainingStates::Reinforcement& moves = batch.reinforcement;
  policy = policy_on(moves.states);
  for (size_t i = 0; i < moves.rows.size(); ++i) {
    const double ratio = policy[moves.rows[i]] / moves.probabilities[i];
    const double counted = moves.advantages[i] > 0 ? std::min(ratio, 1.2) : std::max(ratio, 0.8);
    reinforcement -= counted * moves.advantages[i] / moves.episodes;
  }
  const Losses losses = *(*PrepareLosses(shape, {}, batch))(SomeWeights(shape));
  EXPECT_NEAR(losses.imitation.value, imitation, 1e-4);
  EXPECT_NEAR(losses.reinforcement.value, reinforcement, 1e-4);
}

TEST(Network, GradientsEqualFiniteDifferences) {
  const Shape shape = {16, 2};
  const LossFunction reference = *PrepareLosses(shape, kReference, SomeBatch(shape));
  const std::vector<float> weights = SomeWeights(shape);
  const Losses losses = *(*PrepareLosses(shape, {}, SomeBatch(shape)))(weights);
  Random random({4});
  for (const Slot& slot : Slots(shape)) {
    for (int trial = 0; trial < 6; ++trial) {
      const size_t i = slot.offset + random.Below(slot.size());
      std::vector<float> above = weights, below = weights;
      above[i] += 1e-6, below[i] -= 1e-6;
      const Losses high = *reference(above), low = *reference(below);
      for (const auto loss : {&Losses::imitation, &Losses::reinforcement}) {
        EXPECT_NEAR((losses.*loss).gradient[i],
                    ((high.*loss).value - (low.*loss).value) / (above[i] - below[i]), 2e-5)
            << slot.name;
      }
    }
  }
}

TEST(Network, EveryBackendGivesTheSameGradients) {
  const Shape shape = {32, 3};
  const auto expect_reference = [&](Backend backend) {
    const Losses expected =
        *(*PrepareLosses(shape, kReference, SomeBatch(shape)))(SomeWeights(shape));
    const Losses losses = *(*PrepareLosses(shape, backend, SomeBatch(shape)))(SomeWeights(shape));
    for (const auto loss : {&Losses::imitation, &Losses::reinforcement}) {
      EXPECT_THAT((losses.*loss).gradient, Pointwise(FloatNear(1e-4), (expected.*loss).gradient));
    }
  };
  OnEveryTarget([&] { expect_reference({}); });
  expect_reference({.fused = false});
  if (StartTorch(Device::kCuda, 1).ok()) expect_reference({.device = Device::kCuda});
}

TEST(Network, AnEmptyBatchHasNoGradient) {
  const Losses losses = *(*PrepareLosses({}, {}, {}))(SomeWeights({}));
  EXPECT_EQ(losses.reinforcement.gradient, std::vector<float>(CountWeights({})));
}

TEST(Optimizer, StepsAsDefinedAndGoesOnFromItsState) {
  const std::vector<float> start = {1, 2}, gradient = {4, -0.5}, other = {-1, 3};
  Optimizer sgd(OptimizerKind::kSgd, 2, {});
  EXPECT_THAT(*sgd.Step(start, gradient, 0.5), testing::ElementsAre(-1, 2.25));
  Optimizer adam(OptimizerKind::kAdam, 2, {});
  EXPECT_THAT(*adam.Step(start, gradient, 0.5), Pointwise(FloatNear(1e-6), {0.5, 2.5}));
  Optimizer resumed(OptimizerKind::kAdam, 2, adam.state());
  EXPECT_EQ(*resumed.Step(start, other, 0.1), *adam.Step(start, other, 0.1));
}

}  // namespace
}  // namespace kstep
