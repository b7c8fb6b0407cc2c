#include "common/policy/shape.h"

#include "absl/strings/numbers.h"

namespace kstep {

Layout LayoutOf(Shape shape) {
  Layout layout;
  layout.Add("embed", {shape.inputs(), shape.width});
  for (int layer = 0; layer < shape.layers; ++layer) {
    layout.Add("slope", {1, shape.width});
    layout.Add("mix", {kGathered * shape.width, shape.width});
    layout.Add("pool", {kPooled * shape.width, shape.width});
    layout.Add("bias", {1, shape.width});
    layout.Add("out", {shape.width, shape.width});
  }
  layout.Add("head", {shape.width, 1});
  return layout;
}

std::optional<Shape> ShapeOf(const std::map<std::string, std::string>& settings, size_t weights) {
  const auto text = [&](const char* name) {
    return settings.contains(name) ? settings.at(name) : "";
  };
  Shape shape = {.continuations = text("continuations") == "true"};
  const bool fits = absl::SimpleAtoi(text("width"), &shape.width) &&
                    absl::SimpleAtoi(text("layers"), &shape.layers) && shape.width > 0 &&
                    shape.width % kWidthStep == 0 && shape.layers > 0 &&
                    1.0 * shape.layers * shape.width * shape.width <= weights &&
                    LayoutOf(shape).size() == weights;
  return fits ? std::optional(shape) : std::nullopt;
}

}  // namespace kstep
