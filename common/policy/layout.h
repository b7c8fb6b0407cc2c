// The lookahead network's shape, and where its tensors lie in the flat vector of weights.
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
#include <span>
#include <vector>

#include "common/graph/random.h"
#include "common/policy/model.h"

namespace kstep {

inline constexpr int kWidthStep = 16;  // A width is a multiple of this.
inline constexpr int kGathered = 4;    // The parts of `gathered`.
inline constexpr int kPooled = 3;
inline constexpr float kPoolFloor = -2;  // No pooled value is lower, however few the rows.
inline constexpr float kNormEpsilon = 1e-3;

struct Shape {
  int width = kWidthStep;
  int layers = 1;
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

struct Slot {
  const char* name;
  size_t offset;
  int rows;
  int columns;
  size_t size() const { return static_cast<size_t>(rows) * columns; }
};

// In the order of the flat vector, which is that of Parameters.
std::vector<Slot> Slots(Shape shape);

// Sorts one item for each slot into its place.
template <typename T>
Parameters<T> Arrange(const std::vector<T>& items) {
  Parameters<T> parameters{.embed = items.front(), .head = items.back()};
  for (size_t i = 1; i + 1 < items.size(); i += 5) {
    parameters.layers.push_back({items[i], items[i + 1], items[i + 2], items[i + 3], items[i + 4]});
  }
  return parameters;
}

size_t CountWeights(Shape shape);
// Whether a shape from a file is one that a network can have, with this many weights.
bool Fits(Shape shape, size_t weights);
std::vector<float> InitialWeights(Shape shape, Random& random);
std::vector<Tensor> ToTensors(Shape shape, std::span<const float> weights);

}  // namespace kstep
