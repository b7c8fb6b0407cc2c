// Our lookahead network's shape, and where its tensors lie in the flat vector of weights.
//
//   h = inputs · embed
//   each layer:
//     x = h / rms(h)
//     gathered = [x, Σ over positive couplings of x, Σ over negative ones,
//                 max(0, max over neighbours of h + slope·J)]
//     pooled = the 3 highest x of the state, in each channel
//     h += relu(gathered · mix + pooled · pool + bias) · out
//   score = h · head
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/policy/features.h"
#include "common/policy/model.h"

namespace kstep {

inline constexpr int kWidthStep = 16;  // A width is a multiple of this.
inline constexpr int kGathered = 4;    // The parts of `gathered`.
inline constexpr int kPooled = 3;
inline constexpr float kPoolFloor = -2;  // No pooled value is lower, however few the rows.
inline constexpr float kNormEpsilon = 1e-3;

struct Shape {
  int inputs() const { return CountInputs(continuations); }

  int width = kWidthStep;
  int layers = 1;
  bool continuations = false;  // Whether those are among its inputs.
};

// The network's tensors, each as a T. Matrices are row-major, inputs by outputs.
template <typename T>
struct Parameters {
  struct Layer {
    T slope, mix, pool, bias, out;
  };
  T embed;
  std::vector<Layer> layers;
  T head;
};

// In the order of Parameters.
Layout LayoutOf(Shape shape);

// Sorts make(slot), for each slot of such a layout, into its place.
template <typename Make>
auto Arrange(const Layout& layout, Make make) {
  const std::vector<Slot>& slots = layout.slots();
  Parameters<decltype(make(slots[0]))> parameters{.embed = make(slots.front())};
  parameters.layers.reserve(slots.size() / 5);
  for (size_t i = 1; i + 1 < slots.size(); i += 5) {
    parameters.layers.push_back({make(slots[i]), make(slots[i + 1]), make(slots[i + 2]),
                                 make(slots[i + 3]), make(slots[i + 4])});
  }
  parameters.head = make(slots.back());
  return parameters;
}

// The shape that a file's settings give, if a network of it has this many weights.
std::optional<Shape> ShapeOf(const std::map<std::string, std::string>& settings, size_t weights);

}  // namespace kstep
