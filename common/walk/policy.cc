#include "common/walk/policy.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

constexpr int kInputs = WalkShape::kInputs, kHidden = WalkShape::kHidden;

// An output y sets its field to start · exp(gain · y), or if the start is 0, to gain · y. The gains
// make a small change of any weight matter about equally.
struct Output {
  float WalkRule::*field;
  float start, gain, highest;
};

constexpr std::array<Output, WalkShape::kOutputs> kOutputs = {{
    {&WalkRule::tenure_off, 8, 3, 1e6f},
    {&WalkRule::tenure_on, 2, 3, 1e6f},
    {&WalkRule::noise, 0.15f, 2, 1e4f},
    {&WalkRule::wear, 0.03f, 4, 1e4f},
    {&WalkRule::fade, 0.2f, 3, 1},
    {&WalkRule::side, 0, 1, 1e4f},
    {&WalkRule::stay, 0, 1, 1e4f},
    {&WalkRule::trend, 0, 0.5f, 1e4f},
    {&WalkRule::regret, 0.4f, 3, 1e4f},
    {&WalkRule::hubs, 0, 1, 1e4f},
    {&WalkRule::stiffness, 0.5f, 4, 1e12f},
    {&WalkRule::price_rate, 0.05f, 3, 1},
}};

constexpr float kLowestExponent = -12;

float Log(double x) { return std::log(static_cast<float>(x)); }

}  // namespace

WalkInputs InputsOf(const Walk& walk, float progress, int64_t length) {
  const WalkGraph& graph = walk.graph();
  const WalkState& state = walk.state();
  const Experience& experience = walk.experience();
  const double n = graph.graph.vertices(), span = static_cast<double>(graph.span);
  const bool grouped = !graph.groups.empty(), loaded = !graph.loads.empty();
  const double ones = static_cast<double>(state.ones);
  // Each is held within the range that training meets.
  const auto within = [](float x, float low = -1.5f, float high = 1.5f) {
    return std::clamp(x, low, high);
  };
  return {1,
          2 * progress - 1,
          within(Log(static_cast<double>(length) / span / 30) / 3, -1.2f, 0.8f),
          within(Log(n / 500) / 2),
          within(Log((std::min(ones, n - ones) + 1) / n * 6) / 2),
          within(Log((graph.mean_degree + 1) / 30) / 3),
          static_cast<float>(grouped && !graph.permutation),
          static_cast<float>(graph.permutation),
          static_cast<float>(loaded),
          static_cast<float>(graph.uses_tree),
          within(Log(1 + walk.wall()) / 3) * static_cast<float>(!loaded),
          graph.asymmetry > 0.05f && !grouped && !loaded ? 1.f : 0.f,
          loaded ? within(Log(graph.largest_load / graph.typical_load), 0, 1) : 0,
          grouped
              ? within(Log(1 + std::max(static_cast<double>(graph.groups.size()) - ones, 0.0)) / 3)
              : 0,
          within(2 * graph.unevenness),
          2 * experience.ties,
          within(Log(0.1 + experience.swing) / 2),
          within(Log(1 + experience.repeats) / 3),
          within(Log(1 + experience.depth) / 3),
          within(Log(1 + static_cast<double>(state.moves - state.best_move) / span) / 4),
          walk.mood()};
}

WalkPass::WalkPass(std::span<const float> weights, const WalkInputs& inputs) : weights_(weights) {
  std::ranges::copy(inputs, units_.begin());
  std::array<float, kHidden> hidden = {};
  for (int i = 0; i < kInputs; ++i) {
    for (int h = 0; h < kHidden; ++h) hidden[h] += weights[i * kHidden + h] * inputs[i];
  }
  for (int h = 0; h < kHidden; ++h) units_[kInputs + h] = std::max(hidden[h], 0.f);
  std::array<float, kOutputs.size()> outputs = {};
  const float* row = &weights[WalkShape::kHiddenWeights];
  for (const float unit : units_) {
    for (float& output : outputs) output += *row++ * unit;
  }
  for (size_t o = 0; o < kOutputs.size(); ++o) {
    const auto [field, start, gain, highest] = kOutputs[o];
    const float y = std::isnan(outputs[o]) ? 0 : gain * outputs[o];
    const float value = start > 0 ? start * std::exp(std::max(y, kLowestExponent)) : y;
    rule_.*field = std::clamp(value, -highest, highest);
    const bool held = rule_.*field != value || (start > 0 && y < kLowestExponent);
    slopes_.*field = held ? 0 : gain * (start > 0 ? value : 1);
  }
}

void WalkPass::AddGradient(const WalkRule& derivatives, std::span<float> gradient) const {
  for (size_t u = 0; u < units_.size(); ++u) {
    float by_unit = 0;
    for (size_t o = 0; o < kOutputs.size(); ++o) {
      const float by_output = derivatives.*kOutputs[o].field * slopes_.*kOutputs[o].field;
      const size_t at = WalkShape::kHiddenWeights + u * kOutputs.size() + o;
      gradient[at] += by_output * units_[u];
      by_unit += by_output * weights_[at];
    }
    if (u < kInputs || units_[u] == 0) continue;
    for (int i = 0; i < kInputs; ++i) gradient[i * kHidden + u - kInputs] += by_unit * units_[i];
  }
}

Steering WalkPolicy(std::span<const float> weights) {
  return [weights](const Walk& walk, float progress, int64_t length) {
    return WalkPass(weights, InputsOf(walk, progress, length)).rule();
  };
}

std::vector<float> InitialWalkWeights(Random& random) {
  std::vector<float> weights(WalkShape::kParameters);
  for (int i = 0; i < WalkShape::kHiddenWeights; ++i)
    weights[i] = static_cast<float>(0.3 * random.Gaussian());
  return weights;
}

}  // namespace kstep
