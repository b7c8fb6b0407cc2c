// The sweep policy's network as a model holds it. common/solve/sweep_policy.h runs it.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"

namespace kstep {

// One ReLU layer, and a linear layer on both its units and the inputs. The first input is 1.
struct SweepShape {
  static constexpr int kInputs = 9;
  static constexpr int kHidden = 12;
  static constexpr int kOutputs = 7;
  static constexpr int kHiddenWeights = kHidden * kInputs;
  static constexpr int kParameters = kHiddenWeights + kOutputs * (kInputs + kHidden);
};

Layout SweepLayout();

// Checks that the model is a sweep policy.
absl::StatusOr<std::vector<float>> SweepParameters(const Model& model);

}  // namespace kstep
