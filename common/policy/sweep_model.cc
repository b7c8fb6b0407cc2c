#include "common/policy/sweep_model.h"

#include <algorithm>
#include <numeric>

namespace kstep {
namespace {

constexpr int kInputs = SweepShape::kInputs, kHidden = SweepShape::kHidden;
constexpr int kUnits = kInputs + kHidden;

// The inputs, and then the hidden units.
std::array<float, kUnits> Units(std::span<const float> parameters,
                                const SweepShape::Inputs& inputs) {
  std::array<float, kUnits> units;
  std::ranges::copy(inputs, units.begin());
  for (int i = 0; i < kHidden; ++i) {
    units[kInputs + i] = std::max(
        std::inner_product(inputs.begin(), inputs.end(), &parameters[i * kInputs], 0.f), 0.f);
  }
  return units;
}

constexpr int OutputRow(int output) { return SweepShape::kHiddenWeights + output * kUnits; }

}  // namespace

Layout SweepLayout() {
  Layout layout;
  layout.Add("hidden", {SweepShape::kHidden, SweepShape::kInputs});
  layout.Add("coefficients", {SweepShape::kOutputs, SweepShape::kInputs + SweepShape::kHidden});
  return layout;
}

absl::StatusOr<std::vector<float>> SweepParameters(const Model& model) {
  return WeightsOf(model, PolicyKind::kSweep, SweepLayout());
}

SweepShape::Outputs SweepOutputs(std::span<const float> parameters,
                                 const SweepShape::Inputs& inputs) {
  const auto units = Units(parameters, inputs);
  SweepShape::Outputs outputs = {};
  for (int j = 0; j < kUnits; ++j) {
    for (int i = 0; i < outputs.size(); ++i) outputs[i] += units[j] * parameters[OutputRow(i) + j];
  }
  return outputs;
}

void AddSweepGradient(std::span<const float> parameters, const SweepShape::Inputs& inputs,
                      const SweepShape::Outputs& d_outputs, std::span<float> gradient) {
  const auto units = Units(parameters, inputs);
  for (int j = 0; j < kUnits; ++j) {
    float d_unit = 0;
    for (int i = 0; i < d_outputs.size(); ++i) {
      gradient[OutputRow(i) + j] += d_outputs[i] * units[j];
      d_unit += d_outputs[i] * parameters[OutputRow(i) + j];
    }
    if (j < kInputs || units[j] == 0) continue;
    for (int k = 0; k < kInputs; ++k) gradient[(j - kInputs) * kInputs + k] += d_unit * inputs[k];
  }
}

std::vector<float> WidenSweepParameters(std::span<const float> parameters) {
  constexpr int kOldInputs = 9, kOldHidden = 12;
  if (parameters.size() !=
      kOldHidden * kOldInputs + SweepShape::kOutputs * (kOldInputs + kOldHidden))
    return {parameters.begin(), parameters.end()};
  std::vector<float> wide(SweepShape::kParameters);
  const auto move = [&](int count, int to) {
    std::ranges::copy(parameters.first(count), &wide[to]);
    parameters = parameters.subspan(count);
  };
  for (int i = 0; i < kOldHidden; ++i) move(kOldInputs, i * kInputs);
  for (int i = 0; i < SweepShape::kOutputs; ++i) {
    move(kOldInputs, OutputRow(i));
    move(kOldHidden, OutputRow(i) + kInputs);
  }
  return wide;
}

}  // namespace kstep
