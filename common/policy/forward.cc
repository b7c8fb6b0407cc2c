#include "common/policy/forward.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "hwy/cache_control.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/policy/forward.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that it is compiled for each target.
#include "common/policy/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {

// Rows are multiplied this many at a time: enough to hide the latency of a multiply-add.
constexpr int kBlock = 8;
constexpr size_t kCachedRows = 4096;

size_t WholeBlocks(size_t rows) { return (rows + kBlock - 1) / kBlock * kBlock; }

// For kBlock rows: out = start(row, column) + in · matrix, and no less than 0 if kRelu.
template <bool kRelu, typename Start>
HWY_INLINE void Multiply(const float* in, int depth, const float* matrix, int width, Start start,
                         float* out) {
  for (int c = 0; c < width; c += kLanes) {
    Vector sums[kBlock];
    HWY_UNROLL(8)
    for (int r = 0; r < kBlock; ++r) sums[r] = Read(start(r) + c);
    for (int i = 0; i < depth; ++i) {
      const Vector weights = Read(matrix + i * width + c);
      HWY_UNROLL(8)
      for (int r = 0; r < kBlock; ++r) sums[r] = Fused(All(in[r * depth + i]), weights, sums[r]);
    }
    HWY_UNROLL(8)
    for (int r = 0; r < kBlock; ++r) {
      Write(kRelu ? Max(sums[r], All(0)) : sums[r], out + r * width + c);
    }
  }
}

// Rows past the last whole state are computed from whatever lies there, and never read.
struct Buffers {
  float *h, *next, *factors;  // For each row.
  float *pooled, *context;    // For each state.
  float *gathered, *hidden;   // For one block.
};

// Asks for huge pages: gathers on a large graph would otherwise wait on the page tables.
void Grow(std::vector<float>& scratch, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  scratch.clear();
  scratch.reserve(size);
  void* first = scratch.data();
  if (size_t bytes = size * sizeof(float); std::align(kHugePage, kHugePage, first, bytes)) {
    madvise(first, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  scratch.resize(size);
}

Buffers Carve(std::vector<float>& scratch, const Features& features, int width) {
  const size_t rows = WholeBlocks(features.rows()) * width;
  const size_t states = WholeBlocks(features.states()) * width;
  const size_t factors = (features.rows() + kWidthStep - 1) / kWidthStep * kWidthStep;
  const size_t size =
      2 * rows + factors + (kPooled + 1) * states + (kGathered + 1) * kBlock * width;
  if (scratch.size() < size + kWidthStep) Grow(scratch, size + kWidthStep);
  void* aligned = scratch.data();
  size_t space = scratch.size() * sizeof(float);
  auto* next = static_cast<float*>(
      std::align(kWidthStep * sizeof(float), size * sizeof(float), aligned, space));
  const auto take = [&](size_t count) { return std::exchange(next, next + count); };
  return {take(rows),
          take(rows),
          take(factors),
          take(kPooled * states),
          take(states),
          take(size_t{kGathered} * kBlock * width),
          take(size_t{kBlock} * width)};
}

HWY_INLINE void Embed(const float* embed, int width, const Features& features, Buffers& b) {
  std::fill_n(b.hidden, width, 0.0f);
  for (size_t row = 0; row < features.rows(); row += kBlock) {
    const float* inputs = &features.inputs[row * kInputs];
    if (row + kBlock > features.rows()) {
      std::copy_n(inputs, (features.rows() - row) * kInputs, b.gathered);
      inputs = b.gathered;
    }
    Multiply<false>(
        inputs, kInputs, embed, width, [&](int) { return b.hidden; }, b.h + row * width);
  }
}

// On a graph too large for the caches, asks for the neighbours of `row` before they are needed.
HWY_INLINE void PrefetchNeighbors(const Features& features, size_t row, int width,
                                  const Buffers& b) {
  if (features.rows() < kCachedRows || row >= features.rows()) return;
  for (uint32_t edge = features.offsets[row]; edge < features.offsets[row + 1]; ++edge) {
    for (int c = 0; c < width; c += kWidthStep) {
      hwy::Prefetch(b.h + size_t{features.neighbors[edge]} * width + c);
    }
    hwy::Prefetch(b.factors + features.neighbors[edge]);
  }
}

HWY_INLINE void ApplyLayer(const Parameters<const float*>::Layer& layer, int width,
                           const Features& features, Buffers& b) {
  InverseRmsOfRows(b.h, features.rows(), width, b.factors);
  for (size_t state = 0; state < features.states(); ++state) {
    PoolState(features, state, b.h, b.factors, width, b.pooled + state * kPooled * width);
  }
  for (size_t state = 0; state < features.states(); state += kBlock) {
    Multiply<false>(
        b.pooled + state * kPooled * width, kPooled * width, layer.pool, width,
        [&](int) { return layer.bias; }, b.context + state * width);
  }
  size_t state = 0;
  for (size_t row = 0; row < features.rows(); row += kBlock) {
    const float* contexts[kBlock];
    for (int r = 0; r < kBlock; ++r) {
      if (row + r < features.rows()) {
        state += row + r == features.starts[state + 1];
        PrefetchNeighbors(features, row + r + kBlock, width, b);
        GatherRow(features, row + r, b.h, b.factors, layer.slope, width,
                  b.gathered + r * kGathered * width);
      }
      contexts[r] = b.context + state * width;
    }
    Multiply<true>(
        b.gathered, kGathered * width, layer.mix, width, [&](int r) { return contexts[r]; },
        b.hidden);
    Multiply<false>(
        b.hidden, width, layer.out, width, [&](int r) { return b.h + (row + r) * width; },
        b.next + row * width);
  }
  std::swap(b.h, b.next);
}

// A kWidth that is not 0 fixes the width, which turns all address arithmetic into constants.
template <int kWidth>
void ForwardAt(const Parameters<const float*>& parameters, int any_width, const Features& features,
               std::vector<float>& scratch, float* scores) {
  const int width = kWidth ? kWidth : any_width;
  Buffers buffers = Carve(scratch, features, width);
  Embed(parameters.embed, width, features, buffers);
  for (const auto& layer : parameters.layers) ApplyLayer(layer, width, features, buffers);
  for (size_t row = 0; row < features.rows(); ++row) {
    scores[row] = Dot(buffers.h + row * width, parameters.head, width);
  }
}

}  // namespace kstep::HWY_NAMESPACE::layer

namespace kstep::HWY_NAMESPACE {

void ForwardOnTarget(const Parameters<const float*>& parameters, int width,
                     const Features& features, std::vector<float>& scratch, float* scores) {
  auto* forward = layer::ForwardAt<0>;
#if HWY_NATIVE_FMA
  if (width == 16) forward = layer::ForwardAt<16>;
  if (width == 32) forward = layer::ForwardAt<32>;
#endif
  forward(parameters, width, features, scratch, scores);
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(ForwardOnTarget);

void Forward(const Parameters<const float*>& parameters, int width, const Features& features,
             std::vector<float>& scratch, float* scores) {
  HWY_DYNAMIC_DISPATCH(ForwardOnTarget)(parameters, width, features, scratch, scores);
}

}  // namespace kstep
#endif
