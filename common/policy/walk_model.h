// The walk policy's network as a model holds it. common/walk/policy.h runs it.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"

namespace kstep {

// One ReLU layer, and a linear layer on both its units and the inputs. The first input is 1.
struct WalkShape {
  static constexpr int kInputs = 21;
  static constexpr int kHidden = 16;
  static constexpr int kOutputs = 12;
  static constexpr int kHiddenWeights = kHidden * kInputs;
  static constexpr int kParameters = kHiddenWeights + kOutputs * (kInputs + kHidden);
};

Layout WalkLayout();

// Checks that the model is a walk policy.
absl::StatusOr<std::vector<float>> WalkParameters(const Model& model);

}  // namespace kstep
