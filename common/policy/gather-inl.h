// The parts of a layer that follow the graph, and their derivatives, on Highway. Lanes are
// channels.
#if defined(KSTEP_POLICY_GATHER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_POLICY_GATHER_INL_H_
#undef KSTEP_POLICY_GATHER_INL_H_
#else
#define KSTEP_POLICY_GATHER_INL_H_
#endif

#include <cmath>

#include "common/policy/features.h"
#include "common/policy/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {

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

// What one layer computed on the way forward, and the derivatives that go back through it.
struct Values {
  const float *h, *factors, *slope, *gathered, *pooled;
};
struct Derivatives {
  float *h, *x, *slope;
  const float *gathered, *pooled;
};

// Where a maximum is tied, its whole gradient goes to the first that reaches it.
HWY_INLINE void GatherRowBackward(const Features& features, size_t row, int width, const Values& v,
                                  const Derivatives& d) {
  for (int c = 0; c < width; c += kLanes) {
    const size_t own = row * kGathered * width + c;
    const Vector zero = All(0), slopes = Read(v.slope + c);
    const Vector positive = Read(d.gathered + own + width);
    const Vector negative = Read(d.gathered + own + 2 * width);
    const Vector highest = Read(v.gathered + own + 3 * width);
    Vector unclaimed = Read(d.gathered + own + 3 * width), slope_sum = zero;
    AddTo(Read(d.gathered + own), d.x + row * width + c);
    for (uint32_t edge = features.offsets[row]; edge < features.offsets[row + 1]; ++edge) {
      const size_t at = size_t{features.neighbors[edge]} * width + c;
      const Vector share = All(features.shares[edge]), coupling = All(features.couplings[edge]);
      AddTo(Mul(Abs(share), IfThenElse(Gt(share, zero), positive, negative)), d.x + at);
      const auto wins = Eq(Fused(slopes, coupling, Read(v.h + at)), highest);
      const Vector claimed = IfThenElseZero(wins, unclaimed);
      unclaimed = IfThenZeroElse(wins, unclaimed);
      AddTo(claimed, d.h + at);
      slope_sum = Fused(claimed, coupling, slope_sum);
    }
    AddTo(slope_sum, d.slope + c);
  }
}

// Each place of the pool is claimed by one row, and each row claims at most one place.
HWY_INLINE void PoolStateBackward(const Features& features, size_t state, int width,
                                  const Values& v, const Derivatives& d) {
  for (int c = 0; c < width; c += kLanes) {
    const size_t own = state * kPooled * width + c;
    Vector unclaimed[kPooled];
    for (int place = 0; place < kPooled; ++place) {
      unclaimed[place] = Read(v.pooled + own + place * width);
    }
    for (size_t row = features.starts[state]; row < features.starts[state + 1]; ++row) {
      Vector value = ReadX(v.h, v.factors, row, width, c), gradient = All(0);
      for (int place = 0; place < kPooled; ++place) {
        const auto wins = Eq(value, unclaimed[place]);
        gradient = IfThenElse(wins, Read(d.pooled + own + place * width), gradient);
        unclaimed[place] = IfThenElse(wins, All(INFINITY), unclaimed[place]);
        value = IfThenElse(wins, All(-INFINITY), value);
      }
      AddTo(gradient, d.x + row * width + c);
    }
  }
}

HWY_INLINE void NormalizeRowBackward(size_t row, int width, const Values& v, const Derivatives& d) {
  const size_t at = row * width;
  const Vector factor = All(v.factors[row]);
  const float* x = v.gathered + row * kGathered * width;
  const Vector along = All(Dot(d.x + at, x, width) * (-1.0f / width));
  for (int c = 0; c < width; c += kLanes) {
    AddTo(Mul(factor, Fused(along, Read(x + c), Read(d.x + at + c))), d.h + at + c);
  }
}

}  // namespace kstep::HWY_NAMESPACE::layer
HWY_AFTER_NAMESPACE();

#endif
