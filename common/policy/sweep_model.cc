#include "common/policy/sweep_model.h"

#include "common/base/status.h"

namespace kstep {

Layout SweepLayout() {
  Layout layout;
  layout.Add("hidden", {SweepShape::kHidden, SweepShape::kInputs});
  layout.Add("coefficients", {SweepShape::kOutputs, SweepShape::kInputs + SweepShape::kHidden});
  return layout;
}

absl::StatusOr<std::vector<float>> SweepParameters(const Model& model) {
  if (model.policy != PolicyKind::kSweep) {
    return Invalid("this is a lookahead model; the method needs a model of the sweep policy");
  }
  if (!SweepLayout().Fits(model.tensors))
    return Invalid("its tensors are not those of the sweep policy");
  return model.Weights();
}

}  // namespace kstep
