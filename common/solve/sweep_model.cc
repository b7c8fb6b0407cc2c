// The sweep policy in a model file.
#include <algorithm>

#include "common/base/status.h"
#include "common/solve/sweep_policy.h"

namespace kstep {

std::vector<Tensor> SweepTensors(std::span<const float> parameters) {
  constexpr int kInputs = SweepPolicy::kInputs, kHidden = SweepPolicy::kHidden;
  const auto split = parameters.begin() + SweepPolicy::kHiddenWeights;
  return {{"hidden", {kHidden, kInputs}, {parameters.begin(), split}},
          {"coefficients", {Coefficients::kCount, kInputs + kHidden}, {split, parameters.end()}}};
}

absl::StatusOr<std::vector<float>> SweepParameters(const Model& model) {
  if (model.policy != PolicyKind::kSweep) {
    return Invalid("this is a lookahead model; train a sweep model with --policy=sweep");
  }
  std::vector<float> parameters = model.Weights();
  if (parameters.size() != SweepPolicy::kParameters || SweepTensors(parameters) != model.tensors) {
    return Invalid("its tensors are not those of the sweep policy");
  }
  return parameters;
}

}  // namespace kstep
