#include "common/policy/layout.h"

#include <cmath>
#include <string_view>

#include "common/policy/features.h"

namespace kstep {

std::vector<Slot> Slots(Shape shape) {
  std::vector<Slot> slots;
  const auto add = [&](const char* name, int rows, int columns) {
    const size_t offset = slots.empty() ? 0 : slots.back().offset + slots.back().size();
    slots.push_back({name, offset, rows, columns});
  };
  add("embed", kInputs, shape.width);
  for (int layer = 0; layer < shape.layers; ++layer) {
    add("slope", 1, shape.width);
    add("mix", kGathered * shape.width, shape.width);
    add("pool", kPooled * shape.width, shape.width);
    add("bias", 1, shape.width);
    add("out", shape.width, shape.width);
  }
  add("head", shape.width, 1);
  return slots;
}

size_t CountWeights(Shape shape) {
  const Slot last = Slots(shape).back();
  return last.offset + last.size();
}

bool Fits(Shape shape, size_t weights) {
  return shape.width > 0 && shape.width % kWidthStep == 0 && shape.layers > 0 &&
         1.0 * shape.layers * shape.width * shape.width <= weights &&
         CountWeights(shape) == weights;
}

std::vector<float> InitialWeights(Shape shape, Random& random) {
  std::vector<float> weights;
  for (const Slot& slot : Slots(shape)) {
    const std::string_view name = slot.name;
    for (size_t i = 0; i < slot.size(); ++i) {
      if (name == "slope") {
        // Mostly negative: a negative coupling is what makes two flips worth more together.
        weights.push_back(-2 + 3.0 * i / (slot.columns - 1));
      } else if (name == "bias") {
        weights.push_back(0);
      } else {
        weights.push_back((2 * random.Uniform() - 1) / std::sqrt(slot.rows));
      }
    }
  }
  return weights;
}

std::vector<Tensor> ToTensors(Shape shape, std::span<const float> weights) {
  std::vector<Tensor> tensors;
  for (const Slot& slot : Slots(shape)) {
    const auto values = weights.subspan(slot.offset, slot.size());
    tensors.push_back({slot.name, {slot.rows, slot.columns}, {values.begin(), values.end()}});
  }
  return tensors;
}

}  // namespace kstep
