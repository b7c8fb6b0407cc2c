// What a visit does to a vector of x's, whether its lanes are replicas or vertices.
//
// The numbers are 16-bit fixed point. MulFixedPoint15(a, b) is a · b / 2^15.
//
//   number                          one is    range
//   position x, noise               2^15      ±1
//   pull, field, bias               2^12      ±8, in units of the vertex's scale
//   coefficient of a field          2^12      ±8
//   other coefficients, memory      2^9       ±64
//   temperature                     2^13      0 to 4, in units of the vertex's scale
//   exponential draw                2^11      0 to 16
//   loss, and the loss allowed      2^9       of twice the cut, in units of the scale
//
// A vertex's side is the sign bit of x. With that bit spread over a lane, XOR negates a number to
// within one unit, and subtracting the lane afterwards makes it exact.

// Highway includes this once for each target.
#if defined(KSTEP_COMMON_SWEEP_VISIT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_COMMON_SWEEP_VISIT_INL_H_
#undef KSTEP_COMMON_SWEEP_VISIT_INL_H_
#else
#define KSTEP_COMMON_SWEEP_VISIT_INL_H_
#endif

#include <cstring>

#include "common/sweep/replicas.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Puts a number that is stored twice over into every lane, which costs only a load.
template <typename D>
HWY_INLINE hn::Vec<D> Spread(D d, const int16_t (&twice)[2]) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, twice[0]);
#else
  int32_t both = 0;
  std::memcpy(&both, twice, sizeof both);
  return hn::BitCast(d, hn::Set(hn::Repartition<int32_t, D>(), both));
#endif
}

// Returns the new x.
template <typename V>
HWY_INLINE V Metropolis(V x, V field, V exponential, V temperature) {
  const V side = hn::BroadcastSignBit(x);
  const V loss = hn::ShiftRight<2>(hn::SaturatedSub(hn::Xor(field, side), side));
  const V allowed = hn::MulFixedPoint15(exponential, temperature);
  return hn::Xor(x, hn::BroadcastSignBit(hn::Sub(loss, allowed)));
}

// The rule of Coefficients. Only the field's terms and the memory are large enough to overflow.
template <typename D>
struct Linear {
  using enum Coefficients::Index;
  using V = hn::Vec<D>;

  // An implicit constructor would be compiled for the baseline, where NEON's vectors have none.
  HWY_INLINE Linear() {}  // NOLINT(modernize-use-equals-default)

  HWY_INLINE void Load(const Coefficients& coefficients, int lane) {
    for (int i = 0; i < kCount; ++i) c[i] = hn::Load(D(), &coefficients.lanes[i][lane]);
  }

  HWY_INLINE V Position(V x, V field, V noise, V memory) const {
    V sum =
        hn::Add(hn::MulFixedPoint15(x, c[kPosition]), hn::Xor(hn::BroadcastSignBit(x), c[kSide]));
    sum = hn::SaturatedAdd(hn::Add(sum, hn::MulFixedPoint15(noise, c[kNoise])), memory);
    sum = hn::SaturatedAdd(sum, hn::MulFixedPoint15(field, c[kField]));
    constexpr int16_t kMost = Coefficients::kSumOne - 1;
    // From a sum's units to a position's.
    return hn::ShiftLeft<6>(hn::Min(hn::Max(sum, hn::Set(D(), -kMost)), hn::Set(D(), kMost)));
  }

  HWY_INLINE V Memory(V x, V field) const {
    const V sum = hn::Add(hn::MulFixedPoint15(x, c[kLaterPosition]),
                          hn::Xor(hn::BroadcastSignBit(x), c[kLaterSide]));
    return hn::SaturatedAdd(sum, hn::MulFixedPoint15(field, c[kLaterField]));
  }

  V c[kCount];
};

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
