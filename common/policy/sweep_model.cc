#include "common/policy/sweep_model.h"

namespace kstep {

Layout SweepLayout() {
  Layout layout;
  layout.Add("hidden", {SweepShape::kHidden, SweepShape::kInputs});
  layout.Add("coefficients", {SweepShape::kOutputs, SweepShape::kInputs + SweepShape::kHidden});
  return layout;
}

absl::StatusOr<std::vector<float>> SweepParameters(const Model& model) {
  return WeightsOf(model, PolicyKind::kSweep, SweepLayout());
}

}  // namespace kstep
