#include "common/search/fixed_point.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kstep::search {
namespace {

constexpr int kValueBits = 60;
static_assert(kValueLimit<int64_t> == int64_t{1} << kValueBits);

double Magnitude(int k, double gain, double coupling) { return k * (gain + k * coupling); }

// Returns the largest size among `numbers`, and clears `whole` if any has a fraction or is so large
// that it may have lost one.
double Measure(std::span<const double> numbers, bool& whole) {
  double largest = 0;
  for (const double x : numbers) {
    largest = std::max(largest, std::abs(x));
    whole &= largest < 0x1p53 && x == static_cast<double>(static_cast<int64_t>(x));
  }
  return largest;
}

}  // namespace

void FixedPointState::Load(const Query& query) {
  const Problem& problem = *query.problem;
  const int k = query.k;
  const double magnitude = Magnitude(k, problem.largest_gain(), problem.largest());
  Value tolerance = 0;
  root_ = 1;
  if (problem.precision() != Problem::Precision::kWhole || magnitude >= kValueLimit<Value>) {
    FillBits(magnitude);
    // Besides the weights' own rounding, each term of either of two sets loses up to one unit.
    tolerance = ToFixed(2 * k * problem.rounding()) + 2 * k * (Value{problem.largest_degree()} + k);
  }
  Couple(problem.graph(), query.sides);
  vertices_.clear();
  if (!query.frozen.empty()) Remove(query.frozen);
  Finish(k, query.exactly, problem.largest(), tolerance);
}

void FixedPointState::Load(const Landscape& landscape, int k, bool exactly) {
  // A gain's terms may cancel, so its own size does not bound its rounding.
  constexpr int kRoundedBits = 46;
  const uint32_t first = landscape.offsets.front(), entries = landscape.offsets.back() - first;
  const std::span<const double> couplings = landscape.couplings.subspan(first, entries);
  bool whole = true;
  const double coupling = Measure(couplings, whole);
  const double magnitude = Magnitude(k, Measure(landscape.gains, whole), coupling);
  whole &= magnitude < kValueLimit<Value>;
  root_ = 1;
  if (!whole) FillBits(magnitude);
  vertices_.clear();
  gains_.resize(landscape.gains.size());
  std::ranges::transform(landscape.gains, gains_.begin(), [&](double x) { return ToFixed(x); });
  bonuses_.resize(entries);
  std::ranges::transform(couplings, bonuses_.begin(), [&](double x) { return -2 * ToFixed(x); });
  offsets_.resize(landscape.offsets.size());
  std::ranges::transform(landscape.offsets, offsets_.begin(), [&](auto at) { return at - first; });
  subproblem_ = {gains_, offsets_, landscape.neighbors.subspan(first, entries), bonuses_};
  Finish(k, exactly, coupling, whole ? 0 : ToFixed(magnitude) >> kRoundedBits);
}

void FixedPointState::FillBits(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  root_ = std::ldexp(1.0, (kValueBits - exponent) >> 1);
}

void FixedPointState::Couple(const Graph& graph, std::span<const uint8_t> sides) {
  constexpr size_t kShortRow = 8;
  const std::span<const Vertex> neighbors = graph.neighbors();
  const std::span<const double> weights = graph.weights();
  gains_.assign(graph.vertices(), 0);
  for (Vertex v = 0; v < graph.linear().size(); ++v) {
    gains_[v] = ToFixed(graph.linear(v)) * (1 - 2 * sides[v]);
  }
  if (bonuses_.size() < weights.size()) bonuses_.resize(weights.size());
  const auto couple = [&, root = root_, bonuses = bonuses_.data()](Vertex v, uint32_t i) {
    const Value coupling =
        static_cast<Value>(weights[i] * root * root) * (1 - 2 * (sides[v] ^ sides[neighbors[i]]));
    bonuses[i] = -2 * coupling;
    return coupling;
  };
  if (weights.size() < kShortRow * graph.vertices()) {
    ForEachEntry(graph.offsets(), steps_, [&](Vertex v, uint32_t i) { gains_[v] += couple(v, i); });
  } else {
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      Value gain = 0;
      for (uint32_t i = graph.offsets()[v]; i < graph.offsets()[v + 1]; ++i) gain += couple(v, i);
      gains_[v] += gain;
    }
  }
  subproblem_ = {gains_, graph.offsets(), neighbors, bonuses_};
}

void FixedPointState::Remove(std::span<const Vertex> frozen) {
  constexpr Vertex kFrozen = std::numeric_limits<Vertex>::max();
  places_.assign(gains_.size(), 0);
  for (const Vertex v : frozen) places_[v] = kFrozen;
  for (Vertex v = 0; v < places_.size(); ++v) {
    if (places_[v] == kFrozen) continue;
    places_[v] = vertices_.size();
    vertices_.push_back(v);
  }
  offsets_.assign(1, 0);
  neighbors_.resize(subproblem_.neighbors.size());
  uint32_t size = 0;
  for (const Vertex v : vertices_) {
    gains_[places_[v]] = gains_[v];
    for (uint32_t i = subproblem_.offsets[v]; i < subproblem_.offsets[v + 1]; ++i) {
      const Vertex place = places_[subproblem_.neighbors[i]];
      neighbors_[size] = place;
      bonuses_[size] = bonuses_[i];
      size += place != kFrozen;
    }
    offsets_.push_back(size);
  }
  gains_.resize(vertices_.size());
  subproblem_ = {gains_, offsets_, neighbors_, bonuses_};
}

void FixedPointState::Finish(int k, bool exactly, double largest_coupling, Value tolerance) {
  Value gain = 0;
  for (const Value each : gains_) gain = std::max(gain, std::abs(each));
  const Value coupling = ToFixed(largest_coupling);
  k = static_cast<int>(std::min<size_t>(k, gains_.size()));
  subproblem_.k = k;
  subproblem_.exactly = exactly;
  subproblem_.scale = {tolerance, coupling, std::max(tolerance, k * (gain + k * coupling))};
}

}  // namespace kstep::search
