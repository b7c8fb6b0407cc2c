// The first 8 vertices are "low" and the rest "high". A block is all 256 cuts that share their high
// sides. Going through the blocks in Gray-code order changes one high vertex at a time, which adds
// one row to the block's 256 values. Those are rounded to 16 bits, and only the few blocks that may
// hold a better cut are worked out in full.
#include "common/solve/enumerate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "common/base/vector_targets.h"
#include "common/graph/exact.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/solve/enumerate.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Moves `block` on from `step`, and returns the first later step whose block has a value above
// `least`, or `steps`. Rows 2i and 2i + 1 take high vertex i to sides 0 and 1.
size_t NextPromising(int16_t* block, const int16_t* rows, const int32_t* high_values, size_t step,
                     size_t steps, int32_t least) {
  constexpr size_t kBlock = 256;
  const hn::CappedTag<int16_t, kBlock> d;
  while (++step < steps) {
    const size_t high = step ^ (step >> 1), vertex = std::countr_zero(step);
    const int16_t* const row = rows + (2 * vertex + (high >> vertex & 1)) * kBlock;
    auto best = hn::Set(d, INT16_MIN);
    for (size_t i = 0; i < kBlock; i += hn::Lanes(d)) {
      const auto values = hn::Add(hn::LoadU(d, block + i), hn::LoadU(d, row + i));
      hn::StoreU(values, d, block + i);
      best = hn::Max(best, values);
    }
    const auto bar = static_cast<int16_t>(std::clamp(least - high_values[high], -32768, 32767));
    if (!hn::AllFalse(d, hn::Gt(best, hn::Set(d, bar)))) break;
  }
  return step;
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(NextPromising);

namespace {

constexpr int kLow = 8;
constexpr size_t kBlock = 1 << kLow;
// The sum of the rounded terms' sizes is below this. A row holds up to twice that sum.
constexpr double kRoundedSize = 1 << 14;

// value(x) = Σ single[u] x(u) + Σ pair[u][v] x(u) x(v) over v < u, where x is a vertex's side.
template <typename T>
struct Polynomial {
  template <typename Weight, typename Convert>
  Polynomial(const BasicGraph<Weight>& graph, Convert convert) {
    for (Vertex v = 0; v < graph.vertices(); ++v) single[v] = convert(graph.linear(v));
    graph.ForEachEdge([&](Vertex u, Vertex v, Weight weight) {
      const T term = convert(weight);
      single[u] += term;
      single[v] += term;
      pair[v][u] = -2 * term;
    });
  }

  // Its values for every x on `count` vertices from `first`, with the others on side 0.
  template <typename Out>
  void Tabulate(int first, int count, Out* values) const {
    values[0] = 0;
    for (int i = 0; i < count; ++i) {
      Out* const upper = values + (size_t{1} << i);
      TabulateLinear(single[first + i], &pair[first + i][first], i, upper);
      for (size_t x = 0; x < size_t{1} << i; ++x) upper[x] += values[x];
    }
  }

  // constant + Σ terms[v] x(v), for every x on `count` vertices.
  template <typename Out>
  static void TabulateLinear(T constant, const T* terms, int count, Out* values) {
    values[0] = constant;
    for (int i = 0; i < count; ++i) {
      const size_t half = size_t{1} << i;
      for (size_t x = 0; x < half; ++x) values[half + x] = values[x] + static_cast<Out>(terms[i]);
    }
  }

  T single[kMostEnumerated] = {};
  T pair[kMostEnumerated][kMostEnumerated] = {};
};

// The best cuts so far, each as its value and its sides' bits.
template <typename Weight>
class Leaders {
 public:
  Leaders(const BasicGraph<Weight>& graph, int low, size_t count)
      : terms_(graph, std::identity()), low_(low), count_(count) {
    terms_.Tabulate(0, low, low_values_.data());
  }

  bool full() const { return heap_.size() == count_; }
  Weight worst() const { return heap_.front().first; }

  void SeeBlock(uint32_t high) {
    Weight constant = 0, pulls[kLow] = {};
    for (uint32_t rest = high << kLow; rest != 0;) {
      const int u = std::bit_width(rest) - 1;
      rest ^= 1u << u;
      constant += terms_.single[u];
      for (uint32_t lower = rest; lower != 0; lower &= lower - 1) {
        constant += terms_.pair[u][std::countr_zero(lower)];
      }
      for (int v = 0; v < kLow; ++v) pulls[v] += terms_.pair[u][v];
    }
    std::array<Weight, kBlock> values;
    terms_.TabulateLinear(constant, pulls, low_, values.data());
    for (uint32_t x = 0; x < 1u << low_; ++x) {
      const Weight value = values[x] + low_values_[x];
      if (full() && value <= worst()) continue;
      heap_.emplace_back(value, high << kLow | x);
      std::ranges::push_heap(heap_, std::greater());
      if (heap_.size() <= count_) continue;
      std::ranges::pop_heap(heap_, std::greater());
      heap_.pop_back();
    }
  }

  std::vector<Sides> Take(Vertex vertices) {
    std::ranges::sort(heap_, std::greater());
    std::vector<Sides> cuts;
    for (const auto& [value, bits] : heap_) {
      Sides& sides = cuts.emplace_back(vertices);
      for (Vertex v = 0; v < vertices; ++v) sides[v] = bits >> v & 1;
    }
    return cuts;
  }

 private:
  const Polynomial<Weight> terms_;
  const int low_;
  const size_t count_;
  std::array<Weight, kBlock> low_values_;
  std::vector<std::pair<Weight, uint32_t>> heap_;  // The worst first.
};

template <typename Weight>
void SeeLaterBlocks(const BasicGraph<Weight>& graph, int high, Leaders<Weight>& leaders) {
  double size = 0;
  for (const Weight weight : graph.weights()) size += static_cast<double>(Abs(weight)) / 2;
  for (const Weight term : graph.linear()) size += static_cast<double>(Abs(term));
  // Small whole numbers stay whole, so that ties need no second look.
  const int shift = size > 0 ? std::ilogb(kRoundedSize) - std::ilogb(size) - 1 : 0;
  const auto scaled = [&](Weight x) { return std::ldexp(static_cast<double>(x), shift); };
  double error = 0;
  const Polynomial<int32_t> rounded(graph, [&](Weight weight) {
    const double exact = scaled(weight);
    const auto nearest = static_cast<int32_t>(exact + std::copysign(0.5, exact));
    // An Exact may have digits that no double shows.
    if (nearest != exact || sizeof(Weight) > sizeof(double))
      error += std::abs(nearest - exact) + 1e-3;
    return nearest;
  });

  alignas(64) int16_t block[kBlock], rows[2 * (kMostEnumerated - kLow)][kBlock];
  rounded.Tabulate(0, kLow, block);
  for (int i = 0; i < high; ++i) {
    rounded.TabulateLinear(0, rounded.pair[kLow + i], kLow, rows[2 * i + 1]);
    std::ranges::transform(rows[2 * i + 1], rows[2 * i], std::negate());
  }
  std::vector<int32_t> high_values(size_t{1} << high);
  rounded.Tabulate(kLow, high, high_values.data());
  for (size_t step = 0;;) {
    const double least = leaders.full() ? std::floor(scaled(leaders.worst()) - error) : -1e6;
    step = HWY_DYNAMIC_DISPATCH(NextPromising)(block, rows[0], high_values.data(), step,
                                               high_values.size(), static_cast<int32_t>(least));
    if (step == high_values.size()) return;
    leaders.SeeBlock(step ^ (step >> 1));
  }
}

}  // namespace

template <typename Weight>
std::vector<Sides> BestCuts(const BasicGraph<Weight>& graph, size_t count, bool mirrors) {
  // Of a cut and its mirror image, one has the last vertex on side 0.
  const int free = graph.vertices() - (graph.vertices() > 0 && graph.linear().empty() && !mirrors);
  Leaders<Weight> leaders(graph, std::min(free, kLow), count);
  leaders.SeeBlock(0);
  if (free > kLow) SeeLaterBlocks(graph, free - kLow, leaders);
  return leaders.Take(graph.vertices());
}

template std::vector<Sides> BestCuts(const Graph&, size_t, bool);
template std::vector<Sides> BestCuts(const BasicGraph<Exact>&, size_t, bool);

}  // namespace kstep
#endif  // HWY_ONCE
