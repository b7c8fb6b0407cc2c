#include "common/policy/walk_model.h"

namespace kstep {

Layout WalkLayout() {
  Layout layout;
  layout.Add("hidden", {WalkShape::kInputs, WalkShape::kHidden});
  layout.Add("rule", {WalkShape::kInputs + WalkShape::kHidden, WalkShape::kOutputs});
  return layout;
}

absl::StatusOr<std::vector<float>> WalkParameters(const Model& model) {
  return WeightsOf(model, PolicyKind::kWalk, WalkLayout());
}

}  // namespace kstep
