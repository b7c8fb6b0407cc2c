#include "common/policy/sweep_model.h"

#include "common/base/status.h"

namespace kstep {

std::vector<Tensor> SweepTensors(std::span<const float> parameters) {
  constexpr int kInputs = SweepShape::kInputs, kHidden = SweepShape::kHidden;
  const auto split = parameters.begin() + SweepShape::kHiddenWeights;
  return {{"hidden", {kHidden, kInputs}, {parameters.begin(), split}},
          {"coefficients", {SweepShape::kOutputs, kInputs + kHidden}, {split, parameters.end()}}};
}

absl::StatusOr<std::vector<float>> SweepParameters(const Model& model) {
  if (model.policy != PolicyKind::kSweep) {
    return Invalid("this is a lookahead model; the method needs a model of the sweep policy");
  }
  std::vector<float> parameters = model.Weights();
  if (parameters.size() != SweepShape::kParameters || SweepTensors(parameters) != model.tensors) {
    return Invalid("its tensors are not those of the sweep policy");
  }
  return parameters;
}

}  // namespace kstep
