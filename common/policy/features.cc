#include "common/policy/features.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kstep {
namespace {

constexpr int kTopGains = 5;
// No input is larger than this.
constexpr float kBound = 8;
// Past this total coupling of one sign, a row's sum over that sign stops growing.
constexpr float kFullSum = 4;

float Bounded(float value, float bound) { return std::min(std::max(value, -bound), bound); }

// The highest gains, descending. A state with fewer rows repeats its lowest.
std::array<double, kTopGains> TopGains(std::span<const double> gains) {
  std::array<double, kTopGains> top;
  top.fill(*std::ranges::min_element(gains));
  for (double gain : gains) {
    for (double& place : top) {
      const double lower = std::min(place, gain);
      place = std::max(place, gain);
      gain = lower;
    }
  }
  return top;
}

}  // namespace

void ComputeFeatures(const States& states, size_t first, size_t end, Features* features) {
  const uint32_t first_row = states.starts[first], rows = states.starts[end] - first_row;
  const uint32_t first_edge = states.offsets[first_row];
  const uint32_t edges = states.offsets[first_row + rows] - first_edge;
  features->starts.assign(end - first + 1, 0);
  features->offsets.assign(rows + 1, 0);
  features->inputs.resize(size_t{rows} * kInputs);
  features->neighbors.resize(edges);
  features->couplings.resize(edges);
  features->shares.resize(edges);

  for (size_t state = first; state < end; ++state) {
    const uint32_t start = states.starts[state] - first_row, stop = start + states.rows(state);
    features->starts[state - first + 1] = stop;
    const double unit = 1 / states.scales[state].typical;
    const auto top = TopGains(states.Of(state, states.gains));
    const auto steps = static_cast<float>(states.steps_left[state]);
    for (uint32_t row = start; row < stop; ++row) {
      const uint32_t begin = features->offsets[row];
      const uint32_t finish = states.offsets[first_row + row + 1] - first_edge;
      features->offsets[row + 1] = finish;
      float size = 0, sum = 0;
      for (uint32_t edge = begin; edge < finish; ++edge) {
        const auto coupling = static_cast<float>(states.couplings[first_edge + edge] * unit);
        features->neighbors[edge] = start + states.neighbors[first_edge + edge];
        features->couplings[edge] = Bounded(coupling, kBound);
        size += std::abs(features->couplings[edge]);
        sum += features->couplings[edge];
      }
      const float positive = (size + sum) / 2, negative = (size - sum) / 2;
      const float share[] = {2 / std::max(negative, kFullSum), 2 / std::max(positive, kFullSum)};
      for (uint32_t edge = begin; edge < finish; ++edge) {
        features->shares[edge] = features->couplings[edge] * share[features->couplings[edge] > 0];
      }

      const double gain = states.gains[first_row + row];
      const auto above = [&](double other) { return static_cast<float>((gain - other) * unit); };
      float* input = &features->inputs[size_t{row} * kInputs];
      for (const double other : top) *input++ = Bounded(above(other) / 2, kBound);
      *input++ = Bounded(above(0) / 2, kBound);
      // Close-ups of the near ties that real weights bring.
      *input++ = Bounded(above(0), 1);
      *input++ = Bounded(2 * above(top[0]), 1);
      *input++ = Bounded(2 * above(top[2]), 1);
      *input++ = 3 * positive / (positive + kBound);
      *input++ = 3 * negative / (negative + kBound);
      *input++ = 1 / steps;
      *input++ = steps == 1;
      *input++ = steps == 2;
      *input++ = steps == 3;
      *input++ = 1;
    }
  }
}

}  // namespace kstep
