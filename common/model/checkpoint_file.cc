#include "common/model/checkpoint_file.h"

#include <algorithm>
#include <cmath>

#include "common/base/names.h"
#include "common/base/status.h"
#include "common/policy/shape.h"
#include "common/policy/sweep_model.h"
#include "common/policy/walk_model.h"

namespace kstep {
namespace {

// Empty if it is not known.
Layout LayoutOf(const v1::Checkpoint& checkpoint, const Model& model, size_t weights) {
  if (model.policy == PolicyKind::kSweep) return SweepLayout();
  if (model.policy == PolicyKind::kWalk) return WalkLayout();
  if (checkpoint.layout().empty()) {
    const std::optional<Shape> shape = ShapeOf(model.settings, weights);
    return shape ? LayoutOf(*shape) : Layout();
  }
  Layout layout;
  for (const v1::Tensor& tensor : checkpoint.layout()) {
    double size = 1;
    for (const int length : tensor.shape()) size *= length < 0 ? INFINITY : length;
    if (!(size <= weights)) return {};
    layout.Add(tensor.name(), {tensor.shape().begin(), tensor.shape().end()});
  }
  return layout;
}

void WidenSweep(v1::Checkpoint& checkpoint) {
  const auto widen = [](v1::Checkpoint::Vector& vector) {
    const std::vector<float> wide =
        WidenSweepParameters({vector.values().data(), static_cast<size_t>(vector.values_size())});
    vector.mutable_values()->Assign(wide.begin(), wide.end());
  };
  std::ranges::for_each(*checkpoint.mutable_weights(), widen);
  std::ranges::for_each(*checkpoint.mutable_moments(), widen);
  widen(*checkpoint.mutable_average());
  for (auto& snapshot : *checkpoint.mutable_pending()) widen(*snapshot.mutable_weights());
  if (checkpoint.has_passed()) widen(*checkpoint.mutable_passed()->mutable_weights());
}

}  // namespace

absl::StatusOr<v1::Checkpoint> DecodeCheckpoint(absl::string_view bytes) {
  KSTEP_ASSIGN_OR_RETURN(const std::string payload, Unseal(kCheckpointFile, bytes));
  v1::Checkpoint checkpoint;
  if (!checkpoint.ParseFromString(payload)) return absl::DataLossError("damaged");
  for (const v1::Setting& setting : checkpoint.settings()) {
    if (setting.name() == "policy" && setting.value() == AbslUnparseFlag(PolicyKind::kSweep))
      WidenSweep(checkpoint);
  }
  return checkpoint;
}

absl::StatusOr<Model> ModelOf(const v1::Checkpoint& checkpoint) {
  const bool passed = checkpoint.has_passed();
  Model model = {.updates = passed ? checkpoint.passed().update() : checkpoint.update()};
  for (const v1::Setting& setting : checkpoint.settings())
    model.settings[setting.name()] = setting.value();
  const auto& values = (passed ? checkpoint.passed().weights() : checkpoint.average()).values();
  const std::span<const float> weights(values.data(), values.size());
  if (std::string error; !absl::ParseFlag(model.settings["policy"], &model.policy, &error)) {
    return Invalid("it holds no policy that this kstep knows");
  }
  const Layout layout = LayoutOf(checkpoint, model, weights.size());
  if (weights.empty() || layout.size() != weights.size()) {
    return Invalid("its weights do not fit its settings");
  }
  model.tensors = layout.ToTensors(weights);
  return model;
}

}  // namespace kstep
