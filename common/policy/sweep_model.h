// The sweep policy's network. common/solve/sweep_policy.h gives it its inputs.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"

namespace kstep {

// One ReLU layer, and a linear layer on both its units and the inputs. The first input is 1.
struct SweepShape {
  static constexpr int kInputs = 12;
  static constexpr int kHidden = 32;
  static constexpr int kOutputs = 7;
  static constexpr int kHiddenWeights = kHidden * kInputs;
  static constexpr int kParameters = kHiddenWeights + kOutputs * (kInputs + kHidden);

  using Inputs = std::array<float, kInputs>;
  using Outputs = std::array<float, kOutputs>;
};

Layout SweepLayout();

// Checks that the model is a sweep policy.
absl::StatusOr<std::vector<float>> SweepParameters(const Model& model);

SweepShape::Outputs SweepOutputs(std::span<const float> parameters,
                                 const SweepShape::Inputs& inputs);

// Adds the gradient of Σ d_outputs · outputs.
void AddSweepGradient(std::span<const float> parameters, const SweepShape::Inputs& inputs,
                      const SweepShape::Outputs& d_outputs, std::span<float> gradient);

// In format version 1 the network had the first 9 inputs and 12 units. Given a number for each of
// its parameters, this adds zeros for the others, which changes no output. It returns any other
// vector as it is.
std::vector<float> WidenSweepParameters(std::span<const float> parameters);

}  // namespace kstep
