#include <cmath>
#include <limits>

#include "gmock/gmock.h"
#include "learner/balance.h"
#include "learner/plan.h"
#include "learner/weights.h"

namespace kstep {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

auto Near(const std::vector<float>& values) { return Pointwise(FloatNear(1e-6), values); }

std::vector<float> Combine(Balance balance, const std::vector<float>& imitation,
                           const std::vector<float>& reinforcement, double progress = 0) {
  Settings settings;
  settings.balance = balance, settings.il_weight = 2, settings.rl_weight = 3;
  return BalanceGradients(imitation, reinforcement, settings, progress).gradient;
}

TEST(Balance, NormalizingGivesEachGradientTheNormMu) {
  for (const float scale : {0.01f, 1.0f, 100.0f}) {
    EXPECT_THAT(Combine(Balance::kNormalized, {30, 40, 0}, {0, 0, scale}), Near({0.3, 0.4, 0.5}));
  }
  EXPECT_THAT(Combine(Balance::kNormalized, {3, 4}, {0, 0}), Near({0.3, 0.4}));
}

TEST(Balance, TheOthersAreAsDefined) {
  EXPECT_THAT(Combine(Balance::kSum, {1, 0}, {0, 2}), Near({2, 6}));
  EXPECT_THAT(Combine(Balance::kIl, {1, 0}, {0, 2}), Near({2, 0}));
  EXPECT_THAT(Combine(Balance::kRl, {1, 0}, {0, 2}), Near({0, 6}));
  EXPECT_THAT(Combine(Balance::kSchedule, {1, 0}, {0, 2}, 0.25), Near({0.75, 0.25}));
  // Normalized, they are (0.5, 0) and (−0.3, 0.4); projected, (0.32, 0.24) and (0, 0.4).
  EXPECT_THAT(Combine(Balance::kProject, {1, 0}, {-3, 4}), Near({0.32, 0.64}));
  EXPECT_THAT(Combine(Balance::kProject, {1, 0}, {3, 4}), Near({0.8, 0.4}));
}

Layout LayoutWith(const std::vector<std::vector<int>>& shapes) {
  Layout layout;
  for (const std::vector<int>& shape : shapes) layout.Add("", shape);
  return layout;
}

TEST(Optimizer, AdamsFirstStepIsTheRateAndMuonEvensOutAMatrix) {
  const Layout layout = LayoutWith({{2}, {16, 16}});
  std::vector<float> gradient(layout.size());
  gradient[0] = 5, gradient[1] = -0.01;
  for (int i = 0; i < 16; ++i) gradient[2 + 17 * i] = 1 + i;
  for (const OptimizerKind kind : {OptimizerKind::kAdam, OptimizerKind::kMuon}) {
    std::vector<float> weights(layout.size());
    Optimizer{kind, layout}.Step(weights, gradient, 0.5);
    EXPECT_THAT(std::vector(&weights[0], &weights[2]), Near({-0.5, 0.5}));
    for (int i = 0; i < 16; ++i) {
      // Muon's step is 0.2 √16 times the rate, times a singular value near 1.
      if (kind == OptimizerKind::kMuon) {
        EXPECT_NEAR(weights[2 + 17 * i] / -0.4, 0.95, 0.3);
      }
      if (kind == OptimizerKind::kAdam) {
        EXPECT_NEAR(weights[2 + 17 * i], -0.5, 1e-6);
      }
    }
    EXPECT_EQ(weights[3], 0);
  }
}

TEST(TrainedWeights, ActorsLagAndANonFiniteUpdateIsSkipped) {
  Settings settings;
  settings.lag = 1;
  v1::Checkpoint checkpoint;
  TrainedWeights::Begin(settings, {1, 1}, &checkpoint);
  TrainedWeights weights(settings, LayoutWith({{2}}), checkpoint);
  weights.Update({{0, {1, -1}}, {0, {0, 0}}});
  const std::vector<float> after_one = *weights.current();
  EXPECT_THAT(*weights.ForActors(1), Near({1, 1}));
  EXPECT_EQ(*weights.ForActors(2), after_one);
  EXPECT_LT(after_one[0], 1);

  for (const float bad : {NAN, std::numeric_limits<float>::infinity()}) {
    weights.Update({{0, {1, 1}}, {0, {bad, 0}}});
  }
  EXPECT_EQ(*weights.current(), after_one);
  EXPECT_EQ(weights.updates(), 3);
  EXPECT_EQ(weights.skipped(), 2);
}

TEST(Plan, AResumeKeepsWhatWasNotChosenAndNamesWhatDiffers) {
  const Request first = {.chosen = {{"seed", "5"}}, .updates = 1'000'000};
  v1::Checkpoint checkpoint;
  for (const auto& [name, value] :
       SavedForm(*ChooseSettings(first, std::nullopt), first, "", std::nullopt)) {
    checkpoint.add_settings()->set_name(name);
    checkpoint.mutable_settings()->rbegin()->set_value(value);
  }
  const auto resume = [&](const Request& request) {
    return CheckSameRun(SavedForm(*ChooseSettings(request, checkpoint), request, "", checkpoint),
                        checkpoint);
  };
  const Request longer = {.chosen = first.chosen, .updates = 2'000'000};
  EXPECT_TRUE(resume(longer).ok());
  EXPECT_EQ(ChooseSettings(longer, checkpoint)->schedule_updates, 1'000'000);
  EXPECT_TRUE(resume({}).ok());
  EXPECT_THAT(resume({.chosen = {{"k", "2"}, {"seed", "1"}}}).ToString(),
              HasSubstr("--k was 3, not 2; --seed was 5, not 1"));
}

}  // namespace
}  // namespace kstep
