#include "common/policy/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "hwy/base.h"

namespace kstep {
namespace {

constexpr int kTopGains = 5;
constexpr int kCycleInputs = 6;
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

// Sets of rows, a bit each. Message passing cannot tell a short cycle from a tree that looks the
// same, which is behind most errors of a network that is not told of them.
struct Nearby {
  uint64_t self = 0;
  uint64_t positive = 0, negative = 0;  // Neighbours, by the sign of the coupling.
  // The ends of two-edge paths, by the signs of the first edge and the second.
  uint64_t negative_negative = 0, negative_positive = 0, positive_positive = 0, any = 0;
  // Those that two such paths reach.
  uint64_t negative_twice = 0, any_twice = 0;
};

// There are bits for 64 rows, so a larger state gives them to those that gain more than the rest.
void GiveBits(std::span<const double> gains, std::vector<Nearby>& nearby) {
  constexpr size_t kBits = 64;
  double too_low = -INFINITY;
  if (gains.size() > kBits) {
    std::vector<double> sorted(gains.begin(), gains.end());
    std::ranges::nth_element(sorted, sorted.begin() + kBits, std::greater());
    too_low = sorted[kBits];
  }
  nearby.assign(gains.size(), {});
  uint64_t bit = 1;
  for (size_t row = 0; row < gains.size(); ++row) {
    if (gains[row] > too_low) nearby[row].self = std::exchange(bit, bit << 1);
  }
}

// Tells a row's neighbours of one another.
void Introduce(std::span<const Vertex> neighbors, std::span<const double> couplings, Nearby& own,
               std::vector<Nearby>& nearby) {
  uint64_t positive = 0, negative = 0;
  for (size_t i = 0; i < neighbors.size(); ++i) {
    positive |= nearby[neighbors[i]].self * (couplings[i] > 0);
    negative |= nearby[neighbors[i]].self * (couplings[i] < 0);
  }
  own.positive = positive;
  own.negative = negative;
  for (const Vertex neighbor : neighbors) {
    Nearby& other = nearby[neighbor];
    const uint64_t if_positive = (positive & other.self) ? ~other.self : 0;
    const uint64_t if_negative = (negative & other.self) ? ~other.self : 0;
    const uint64_t all = (positive | negative) & (if_positive | if_negative);
    other.negative_twice |= other.negative_negative & negative & if_negative;
    other.negative_negative |= negative & if_negative;
    other.negative_positive |= positive & if_negative;
    other.positive_positive |= positive & if_positive;
    other.any_twice |= other.any & all;
    other.any |= all;
  }
}

// The triangles and squares that a row lies on, by their signs.
void WriteCycles(const Nearby& row, float* input) {
  static constexpr auto kLevels = [] {
    std::array<float, 65> levels;
    for (int count = 0; count < levels.size(); ++count) levels[count] = 2.0f * count / (count + 1);
    return levels;
  }();
  for (const uint64_t corners :
       {row.negative_negative & row.negative, row.negative_negative & row.positive,
        row.negative_positive & row.negative, row.positive_positive & row.positive,
        row.negative_twice, row.any_twice}) {
    *input++ = kLevels[hwy::PopCount(corners)];
  }
}

// Fills in a row's edges, and returns its total positive and negative coupling.
std::pair<float, float> WriteEdges(std::span<const Vertex> neighbors,
                                   std::span<const double> couplings, uint32_t start, double unit,
                                   uint32_t begin, Features* features) {
  float* scaled = features->couplings.data() + begin;
  float size = 0, sum = 0;
  for (size_t i = 0; i < neighbors.size(); ++i) {
    features->neighbors[begin + i] = start + neighbors[i];
    scaled[i] = Bounded(static_cast<float>(couplings[i] * unit), kBound);
    size += std::abs(scaled[i]);
    sum += scaled[i];
  }
  const float positive = (size + sum) / 2, negative = (size - sum) / 2;
  const float share[] = {2 / std::max(negative, kFullSum), 2 / std::max(positive, kFullSum)};
  for (size_t i = 0; i < neighbors.size(); ++i) {
    features->shares[begin + i] = scaled[i] * share[scaled[i] > 0];
  }
  return {positive, negative};
}

// `start` is the state's first row in `features`.
void WriteState(const States& states, size_t state, uint32_t start, Features* features) {
  thread_local std::vector<Nearby> scratch;
  std::vector<Nearby>& nearby = scratch;
  const std::span<const double> gains = states.Of(state, states.gains);
  const uint32_t* offsets = &states.offsets[states.starts[state]];
  const double unit = 1 / states.scales[state].typical;
  const auto steps = static_cast<float>(states.steps_left[state]);
  const auto top = TopGains(gains);
  const size_t stride = features->inputs_per_row;
  float* const inputs = &features->inputs[start * stride];
  GiveBits(gains, nearby);
  for (size_t row = 0; row < gains.size(); ++row) {
    const uint32_t degree = offsets[row + 1] - offsets[row];
    const auto neighbors = std::span(states.neighbors).subspan(offsets[row], degree);
    const auto couplings = std::span(states.couplings).subspan(offsets[row], degree);
    const uint32_t begin = features->offsets[start + row];
    features->offsets[start + row + 1] = begin + degree;
    const auto [positive, negative] =
        WriteEdges(neighbors, couplings, start, unit, begin, features);
    if (nearby[row].self != 0) Introduce(neighbors, couplings, nearby[row], nearby);

    const auto above = [&](double other) {
      return static_cast<float>((gains[row] - other) * unit);
    };
    float* input = inputs + row * stride + kCycleInputs;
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
  for (size_t row = 0; row < gains.size(); ++row) WriteCycles(nearby[row], inputs + row * stride);
  if (stride > kInputs) WriteContinuations(states, state, inputs + kInputs, stride);
}

}  // namespace

void ComputeFeatures(const States& states, size_t first, size_t end, bool continuations,
                     Features* features) {
  constexpr size_t kSpareRows = 8;
  const uint32_t first_row = states.starts[first], rows = states.starts[end] - first_row;
  const uint32_t edges = states.offsets[first_row + rows] - states.offsets[first_row];
  features->starts.assign(end - first + 1, 0);
  features->offsets.assign(rows + 1, 0);
  features->inputs_per_row = CountInputs(continuations);
  features->inputs.resize((rows + kSpareRows) * features->inputs_per_row);
  features->neighbors.resize(edges);
  features->couplings.resize(edges);
  features->shares.resize(edges);

  for (size_t state = first; state < end; ++state) {
    WriteState(states, state, features->starts[state - first], features);
    features->starts[state - first + 1] = states.starts[state + 1] - first_row;
  }
}

}  // namespace kstep
