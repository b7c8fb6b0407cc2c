#include "common/policy/model.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "common/base/names.h"
#include "common/base/status.h"

namespace kstep {

void Layout::Add(std::string name, std::vector<int> shape) {
  size_t count = 1;
  for (const int length : shape) count *= length;
  slots_.push_back({std::move(name), std::move(shape), size(), count});
}

std::vector<Tensor> Layout::ToTensors(std::span<const float> weights) const {
  std::vector<Tensor> tensors;
  for (const Slot& slot : slots_) {
    const auto values = weights.subspan(slot.offset, slot.size);
    tensors.push_back({slot.name, slot.shape, {values.begin(), values.end()}});
  }
  return tensors;
}

bool Layout::Fits(const std::vector<Tensor>& tensors) const {
  const auto is_part = [](const std::string& part, const std::string& name) {
    return absl::StrContains("." + name + ".", "." + part + ".");
  };
  return std::ranges::equal(slots_, tensors, [&](const Slot& slot, const Tensor& tensor) {
    return slot.shape == tensor.shape && slot.size == tensor.values.size() &&
           (is_part(slot.name, tensor.name) || is_part(tensor.name, slot.name));
  });
}

std::vector<float> Model::Weights() const {
  std::vector<float> weights;
  for (const Tensor& tensor : tensors) {
    weights.insert(weights.end(), tensor.values.begin(), tensor.values.end());
  }
  return weights;
}

absl::StatusOr<std::vector<float>> WeightsOf(const Model& model, PolicyKind policy,
                                             const Layout& layout) {
  const std::string name = AbslUnparseFlag(policy);
  if (model.policy != policy) {
    return Invalid("this is a ", AbslUnparseFlag(model.policy),
                   " model; the method needs a model of the ", name, " policy");
  }
  if (!layout.Fits(model.tensors))
    return Invalid("its tensors are not those of the ", name, " policy");
  return model.Weights();
}

}  // namespace kstep
