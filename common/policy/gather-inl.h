// The parts of a layer that follow the graph, on Highway. The learner's Torch operators use them
// too. Lanes are channels, and every result is the same, bit for bit, at any vector width.
#if defined(KSTEP_POLICY_GATHER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_POLICY_GATHER_INL_H_
#undef KSTEP_POLICY_GATHER_INL_H_
#else
#define KSTEP_POLICY_GATHER_INL_H_
#endif

#include <cmath>

#include "common/policy/features.h"
#include "common/policy/layout.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {
using namespace hwy::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

using Floats = CappedTag<float, kWidthStep>;
using Vector = Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int kLanes = MaxLanes(kFloats);

HWY_INLINE Vector Read(const float* from) { return LoadU(kFloats, from); }
HWY_INLINE void Write(Vector value, float* to) { StoreU(value, kFloats, to); }
HWY_INLINE Vector All(float value) { return Set(kFloats, value); }

// a·b + c with one rounding, even on a processor that has no such instruction.
HWY_INLINE Vector Fused(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
  return MulAdd(a, b, c);
#else
  float x[kLanes], y[kLanes], z[kLanes];
  Write(a, x), Write(b, y), Write(c, z);
  for (int i = 0; i < kLanes; ++i) z[i] = std::fma(x[i], y[i], z[i]);
  return Read(z);
#endif
}

// Adds the upper half to the lower until one number is left.
template <typename Tag>
HWY_INLINE float Fold(Tag, Vec<Tag> value) {
  if constexpr (MaxLanes(Tag()) == 1) {
    return GetLane(value);
  } else {
    const Half<Tag> half;
    return Fold(half, Add(LowerHalf(half, value), UpperHalf(half, value)));
  }
}

// Keeps kWidthStep partial sums and folds them in one fixed order, however many vectors they take.
HWY_INLINE float Dot(const float* a, const float* b, int width) {
  constexpr int kParts = kWidthStep / kLanes;
  Vector sums[kParts];
  for (Vector& sum : sums) sum = All(0);
  for (int c = 0; c < width; c += kWidthStep) {
    for (int part = 0; part < kParts; ++part) {
      sums[part] = Fused(Read(a + c + part * kLanes), Read(b + c + part * kLanes), sums[part]);
    }
  }
  for (int half = kParts / 2; half > 0; half /= 2) {
    for (int part = 0; part < half; ++part) sums[part] = Add(sums[part], sums[part + half]);
  }
  return Fold(kFloats, sums[0]);
}

// A row's x is its h times its factor. It is never stored, which halves what a gather reads.
HWY_INLINE void InverseRmsOfRows(const float* h, size_t rows, int width, float* factors) {
  for (size_t row = 0; row < rows; ++row, h += width) {
    factors[row] = 1 / std::sqrt(Dot(h, h, width) * (1.0f / width) + kNormEpsilon);
  }
}

HWY_INLINE Vector ReadX(const float* h, const float* factors, size_t row, int width, int c) {
  return Mul(Read(h + row * width + c), All(factors[row]));
}

// Writes the row's kGathered × width numbers.
HWY_INLINE void GatherRow(const Features& features, size_t row, const float* h,
                          const float* factors, const float* slope, int width, float* gathered) {
  const uint32_t begin = features.offsets[row], end = features.offsets[row + 1];
  for (int c = 0; c < width; c += kLanes) {
    const Vector zero = All(0), slopes = Read(slope + c);
    Vector positive = zero, negative = zero, highest = zero;
    for (uint32_t edge = begin; edge < end; ++edge) {
      const size_t neighbor = features.neighbors[edge], at = neighbor * width + c;
      const Vector share = All(features.shares[edge]),
                   other = ReadX(h, factors, neighbor, width, c);
      positive = Fused(Max(share, zero), other, positive);
      negative = Fused(Max(Neg(share), zero), other, negative);
      highest = Max(highest, Fused(slopes, All(features.couplings[edge]), Read(h + at)));
    }
    Write(ReadX(h, factors, row, width, c), gathered + c);
    Write(positive, gathered + width + c);
    Write(negative, gathered + 2 * width + c);
    Write(highest, gathered + 3 * width + c);
  }
}

// Writes the state's kPooled × width numbers.
HWY_INLINE void PoolState(const Features& features, size_t state, const float* h,
                          const float* factors, int width, float* pooled) {
  for (int c = 0; c < width; c += kLanes) {
    Vector top[kPooled];
    for (Vector& place : top) place = All(kPoolFloor);
    for (size_t row = features.starts[state]; row < features.starts[state + 1]; ++row) {
      Vector value = ReadX(h, factors, row, width, c);
      for (Vector& place : top) {
        const Vector lower = Min(place, value);
        place = Max(place, value);
        value = lower;
      }
    }
    for (int place = 0; place < kPooled; ++place) Write(top[place], pooled + place * width + c);
  }
}

}  // namespace kstep::HWY_NAMESPACE::layer
HWY_AFTER_NAMESPACE();

#endif
