#include "common/module/padded_batch.h"

#include <algorithm>

#include "common/policy/features.h"

namespace kstep {
namespace {

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// A gain may be any number of typical couplings. This bound keeps its square a finite float.
constexpr double kLargestGain = 1e15;

}  // namespace

PaddedBatch::PaddedBatch(const States& states, size_t first, size_t most_rows)
    : states_(&states), first_(first), end_(first) {
  for (; end_ < states.size(); ++end_) {
    const size_t width = std::max<size_t>(width_, states.rows(end_));
    if (end_ > first_ && (size() + 1) * width > most_rows) break;
    width_ = width;
  }
}

template <typename Visit>
void PaddedBatch::ForEachRow(Visit visit) const {
  for (size_t state = first_; state < end_; ++state) {
    const double unit = 1 / states_->scales[state].typical;
    for (size_t v = 0; v < states_->rows(state); ++v) {
      visit((state - first_) * width_ + v, states_->starts[state] + v, unit);
    }
  }
}

template <typename Visit>
void PaddedBatch::ForEachEdge(Visit visit) const {
  ForEachRow([&](size_t place, size_t row, double unit) {
    for (uint32_t edge = states_->offsets[row]; edge < states_->offsets[row + 1]; ++edge) {
      visit(place, states_->neighbors[edge], static_cast<float>(states_->couplings[edge] * unit));
    }
  });
}

std::string PaddedBatch::Field(absl::string_view name) const {
  const size_t places = size() * width_;
  std::vector<float> numbers;
  if (name == "gains") {
    numbers.resize(places);
    ForEachRow([&](size_t place, size_t row, double unit) {
      numbers[place] = std::clamp(states_->gains[row] * unit, -kLargestGain, kLargestGain);
    });
  } else if (name == "couplings") {
    numbers.resize(places * width_);
    ForEachEdge([&](size_t place, Vertex u, float j) { numbers[place * width_ + u] = j; });
  } else if (name == "edge_couplings") {
    ForEachEdge([&](size_t, Vertex, float j) { numbers.push_back(j); });
  } else if (name == "features" || name == "continuations") {
    const bool later = name == "continuations";
    Features features;
    ComputeFeatures(*states_, first_, end_, later, &features);
    numbers = Pad(&features.inputs[later ? kInputs : 0], later ? kContinuationInputs : kInputs,
                  features.inputs_per_row);
  } else if (name == "mask") {
    std::string mask(places, 0);
    ForEachRow([&](size_t place, size_t, double) { mask[place] = 1; });
    return mask;
  } else if (name == "flips_left") {
    const auto steps = states_->steps_left.begin();
    return BytesOf(std::vector<int64_t>(steps + first_, steps + end_));
  } else if (name == "edge_index") {
    std::vector<int64_t> sources, targets;
    ForEachEdge([&](size_t place, Vertex u, float) {
      sources.push_back(place - place % width_ + u);
      targets.push_back(place);
    });
    return BytesOf(sources) + BytesOf(targets);
  }
  return BytesOf(numbers);
}

std::vector<float> PaddedBatch::Pad(const float* rows, size_t count, size_t stride) const {
  std::vector<float> places(size() * width_ * count);
  ForEachRow([&](size_t place, size_t row, double) {
    std::copy_n(rows + (row - states_->starts[first_]) * stride, count, &places[place * count]);
  });
  return places;
}

std::vector<float> PaddedBatch::Unpad(std::span<const float> places) const {
  std::vector<float> rows;
  ForEachRow([&](size_t place, size_t, double) { rows.push_back(places[place]); });
  return rows;
}

}  // namespace kstep
