#include "common/model/checkpoint_file.h"

#include "absl/strings/numbers.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/policy/layout.h"
#include "common/policy/sweep_model.h"

namespace kstep {

absl::StatusOr<v1::Checkpoint> DecodeCheckpoint(absl::string_view bytes) {
  KSTEP_ASSIGN_OR_RETURN(const std::string payload, Unseal(kCheckpointFile, bytes));
  v1::Checkpoint checkpoint;
  if (checkpoint.ParseFromString(payload)) return checkpoint;
  return absl::DataLossError("damaged");
}

absl::StatusOr<Model> ModelOf(const v1::Checkpoint& checkpoint) {
  const bool passed = checkpoint.has_passed();
  Model model = {.updates = passed ? checkpoint.passed().update() : checkpoint.update()};
  for (const v1::Setting& setting : checkpoint.settings())
    model.settings[setting.name()] = setting.value();
  const auto& values = (passed ? checkpoint.passed().weights() : checkpoint.average()).values();
  const std::span<const float> weights(values.data(), values.size());
  Shape shape;
  if (std::string error; !absl::ParseFlag(model.settings["policy"], &model.policy, &error)) {
    return Invalid("it holds no policy that this kstep knows");
  } else if (model.policy == PolicyKind::kSweep) {
    if (weights.size() == SweepShape::kParameters) model.tensors = SweepTensors(weights);
  } else if (absl::SimpleAtoi(model.settings["width"], &shape.width) &&
             absl::SimpleAtoi(model.settings["layers"], &shape.layers) &&
             Fits(shape, weights.size())) {
    model.tensors = ToTensors(shape, weights);
  }
  if (model.tensors.empty()) return Invalid("its weights do not fit its settings");
  return model;
}

}  // namespace kstep
