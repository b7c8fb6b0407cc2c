#include "common/policy/passes.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "common/base/huge_pages.h"
#include "common/base/vector_targets.h"
#include "hwy/cache_control.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/policy/passes.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that it is compiled for each target.
#include "common/policy/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {

constexpr size_t kCachedRows = 4096;

// One layer's memory. Rows past the last state are computed from whatever lies there, and never
// read.
struct Buffers {
  float *h, *next, *factors;  // For each row.
  float *pooled, *context;    // For each state.
  float *gathered, *hidden;  // For each row if they are kept for the way back, or else for a block.
};

// Hands out pieces of this thread's scratch memory.
class Scratch {
 public:
  explicit Scratch(size_t size) {
    thread_local std::vector<float> kept;
    if (kept.size() < size + kWidthStep) {
      kept = std::vector<float>();  // Or the old and the new would be held at once.
      kept = ZerosOnHugePages<float>(size + kWidthStep);
    }
    void* aligned = kept.data();
    size_t space = kept.size() * sizeof(float);
    next_ = static_cast<float*>(
        std::align(kWidthStep * sizeof(float), size * sizeof(float), aligned, space));
  }

  // A multiple of kWidthStep keeps the next piece aligned.
  float* Take(size_t count) { return std::exchange(next_, next_ + count); }

 private:
  float* next_;
};

HWY_INLINE auto Zeros() {
  return [](int, int) HWY_ATTR { return All(0); };
}
HWY_INLINE auto From(const float* rows, int stride) {
  return [=](int r, int c) HWY_ATTR { return Read(rows + r * stride + c); };
}
HWY_INLINE auto Into(float* rows, int stride) {
  return [=](int r, int c, Vector sum) HWY_ATTR { Write(sum, rows + r * stride + c); };
}

// out = start + in · matrix, where a block would be mostly empty. `start` is one row, or null for
// 0.
HWY_INLINE void MultiplyFew(const float* in, size_t rows, int depth, const float* matrix,
                            int columns, const float* start, float* out) {
  const auto first = [=](int, int c) HWY_ATTR { return start ? Read(start + c) : All(0); };
  for (size_t r = 0; r < rows; r += 2) {
    Multiply<2>(in + r * depth, depth, matrix, columns, first, Into(out + r * columns, columns));
  }
}

HWY_INLINE void Embed(const float* embed, int width, const Features& features, float* h) {
  const int depth = features.inputs_per_row;
  for (size_t row = 0; row < features.rows(); row += kBlock) {
    Multiply(&features.inputs[row * depth], depth, embed, width, Zeros(),
             Into(h + row * width, width));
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

template <bool kKeep>
HWY_INLINE void ApplyLayer(const Parameters<const float*>::Layer& layer, int width,
                           const Features& features, const Buffers& b) {
  InverseRmsOfRows(b.h, features.rows(), width, b.factors);
  for (size_t state = 0; state < features.states(); ++state) {
    PoolState(features, state, b.h, b.factors, width, b.pooled + state * kPooled * width);
  }
  MultiplyFew(b.pooled, features.states(), kPooled * width, layer.pool, width, layer.bias,
              b.context);
  size_t state = 0;
  for (size_t row = 0; row < features.rows(); row += kBlock) {
    float* const gathered = b.gathered + kKeep * row * kGathered * width;
    float* const hidden = b.hidden + kKeep * row * width;
    const float* contexts[kBlock];
    for (int r = 0; r < kBlock; ++r) {
      if (row + r < features.rows()) {
        state += row + r == features.starts[state + 1];
        PrefetchNeighbors(features, row + r + kBlock, width, b);
        GatherRow(features, row + r, b.h, b.factors, layer.slope, width,
                  gathered + r * kGathered * width);
      }
      contexts[r] = b.context + state * width;
    }
    Multiply(
        gathered, kGathered * width, layer.mix, width,
        [&](int r, int c) HWY_ATTR { return Read(contexts[r] + c); },
        [=](int r, int c, Vector sum)
            HWY_ATTR { Write(Max(sum, All(0)), hidden + r * width + c); });
    Multiply(hidden, width, layer.out, width, From(b.h + row * width, width),
             Into(b.next + row * width, width));
  }
}

// How many floats each buffer of a layer takes.
struct Sizes {
  Sizes(const Features& features, int width)
      : rows(WholeBlocks(features.rows()) * width),
        states((features.states() + 1) * width),
        factors((features.rows() + kWidthStep - 1) / kWidthStep * kWidthStep) {}

  size_t rows, states, factors;
};

// A kWidth that is not 0 fixes the width, which turns all address arithmetic into constants.
template <int kWidth>
void ForwardAt(const Parameters<const float*>& parameters, int any_width, const Features& features,
               float* scores) {
  const int width = kWidth ? kWidth : any_width;
  const auto [rows, states, factors] = Sizes(features, width);
  const size_t block = size_t{kBlock} * width;
  Scratch scratch(2 * rows + factors + (kPooled + 1) * states + (kGathered + 1) * block);
  Buffers b = {scratch.Take(rows),    scratch.Take(rows),
               scratch.Take(factors), scratch.Take(kPooled * states),
               scratch.Take(states),  scratch.Take(kGathered * block),
               scratch.Take(block)};
  Embed(parameters.embed, width, features, b.h);
  for (const auto& layer : parameters.layers) {
    ApplyLayer<false>(layer, width, features, b);
    std::swap(b.h, b.next);
  }
  for (size_t row = 0; row < features.rows(); ++row) {
    scores[row] = Dot(b.h + row * width, parameters.head, width);
  }
}

// `d` holds derivatives, with d.next for the normalized rows. d.h goes in as that of the layer's
// output, and comes out as that of its input.
HWY_INLINE void ReverseLayer(const float* slope, const Parameters<const float*>::Layer& transposed,
                             int width, const Features& features, const Buffers& b,
                             const Buffers& d, const Parameters<float*>::Layer& gradient) {
  const int rows = features.rows(), states = features.states(), depth = kGathered * width;
  AddOuterProducts(b.hidden, width, d.h, width, rows, gradient.out);
  for (size_t row = 0; row < rows; row += kBlock) {
    const size_t at = row * width;
    Multiply(d.h + at, width, transposed.out, width, Zeros(),
             [&](int r, int c, Vector sum) HWY_ATTR {
               const auto active = Gt(Read(b.hidden + at + r * width + c), All(0));
               Write(IfThenElseZero(active, sum), d.hidden + at + r * width + c);
             });
    Multiply(d.hidden + at, width, transposed.mix, depth, Zeros(),
             Into(d.gathered + row * depth, depth));
  }
  AddOuterProducts(b.gathered, depth, d.hidden, width, rows, gradient.mix);
  for (int state = 0; state < states; ++state) {
    for (int c = 0; c < width; c += kLanes) {
      Vector sum = All(0);
      for (size_t row = features.starts[state]; row < features.starts[state + 1]; ++row) {
        sum = Add(sum, Read(d.hidden + row * width + c));
      }
      Write(sum, d.context + state * width + c);
      AddTo(sum, gradient.bias + c);
    }
  }
  AddOuterProducts(b.pooled, kPooled * width, d.context, width, states, gradient.pool);
  MultiplyFew(d.context, states, width, transposed.pool, kPooled * width, nullptr, d.pooled);

  const Values values = {b.h, b.factors, slope, b.gathered, b.pooled};
  const Derivatives derivatives = {d.h, d.next, gradient.slope, d.gathered, d.pooled};
  std::fill_n(d.next, size_t{1} * rows * width, 0.0f);
  for (int state = 0; state < states; ++state) {
    const size_t first = features.starts[state], end = features.starts[state + 1];
    for (size_t row = first; row < end; ++row) {
      GatherRowBackward(features, row, width, values, derivatives);
    }
    PoolStateBackward(features, state, width, values, derivatives);
    for (size_t row = first; row < end; ++row)
      NormalizeRowBackward(row, width, values, derivatives);
  }
}

template <int kWidth>
void BackwardAt(const Parameters<const float*>& parameters,
                const Parameters<const float*>& transposed, int any_width, const Features& features,
                float* scores, absl::FunctionRef<void()> differentiate,
                const Parameters<float*>& gradient) {
  const int width = kWidth ? kWidth : any_width;
  const Sizes n(features, width);
  const size_t layers = parameters.layers.size();
  Scratch scratch((layers + 1) * ((kGathered + 2) * n.rows + n.factors + (kPooled + 1) * n.states) +
                  2 * n.rows);
  const auto take = [&](float* h) -> Buffers {
    return {h,
            scratch.Take(n.rows),
            scratch.Take(n.factors),
            scratch.Take(kPooled * n.states),
            scratch.Take(n.states),
            scratch.Take(kGathered * n.rows),
            scratch.Take(n.rows)};
  };
  float* h = scratch.Take(n.rows);
  Embed(parameters.embed, width, features, h);
  std::vector<Buffers> kept;
  for (const auto& layer : parameters.layers) {
    ApplyLayer<true>(layer, width, features, kept.emplace_back(take(h)));
    h = kept.back().next;
  }
  for (size_t row = 0; row < features.rows(); ++row) {
    scores[row] = Dot(h + row * width, parameters.head, width);
  }
  differentiate();

  const Buffers d = take(scratch.Take(n.rows));
  for (size_t row = 0; row < features.rows(); ++row) {
    for (int c = 0; c < width; c += kLanes) {
      Write(Mul(All(scores[row]), Read(parameters.head + c)), d.h + row * width + c);
    }
  }
  AddOuterProducts(scores, 1, h, width, features.rows(), gradient.head);
  for (size_t i = layers; i-- > 0;) {
    ReverseLayer(parameters.layers[i].slope, transposed.layers[i], width, features, kept[i], d,
                 gradient.layers[i]);
  }
  AddOuterProducts(features.inputs.data(), features.inputs_per_row, d.h, width, features.rows(),
                   gradient.embed);
}

}  // namespace kstep::HWY_NAMESPACE::layer

namespace kstep::HWY_NAMESPACE {

void ForwardOnTarget(const Parameters<const float*>& parameters, int width,
                     const Features& features, float* scores) {
  auto* forward = layer::ForwardAt<0>;
#if HWY_NATIVE_FMA
  if (width == 16) forward = layer::ForwardAt<16>;
  if (width == 32) forward = layer::ForwardAt<32>;
#endif
  forward(parameters, width, features, scores);
}

void BackwardOnTarget(const Parameters<const float*>& parameters,
                      const Parameters<const float*>& transposed, int width,
                      const Features& features, float* scores,
                      absl::FunctionRef<void()> differentiate, const Parameters<float*>& gradient) {
  auto* backward = layer::BackwardAt<0>;
#if HWY_NATIVE_FMA
  if (width == 16) backward = layer::BackwardAt<16>;
  if (width == 32) backward = layer::BackwardAt<32>;
#endif
  backward(parameters, transposed, width, features, scores, differentiate, gradient);
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(ForwardOnTarget);
HWY_EXPORT(BackwardOnTarget);

void Forward(const Parameters<const float*>& parameters, int width, const Features& features,
             float* scores) {
  HWY_DYNAMIC_DISPATCH(ForwardOnTarget)(parameters, width, features, scores);
}

void Backward(const Parameters<const float*>& parameters,
              const Parameters<const float*>& transposed, int width, const Features& features,
              float* scores, absl::FunctionRef<void()> differentiate,
              const Parameters<float*>& gradient) {
  HWY_DYNAMIC_DISPATCH(BackwardOnTarget)
  (parameters, transposed, width, features, scores, differentiate, gradient);
}

}  // namespace kstep
#endif
