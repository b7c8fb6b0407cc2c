#include "common/search/scale.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/search/scale.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::search::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Returns the largest size among `numbers`, and clears `whole` if any has a fraction.
double Measure(std::span<const double> numbers, bool* whole) {
  const hn::ScalableTag<double> d;
  const size_t lanes = hn::Lanes(d);
  auto sizes = hn::Zero(d);
  auto fractions = hn::Zero(d);
  const auto see = [&](auto x) HWY_ATTR {
    sizes = hn::Max(sizes, hn::Abs(x));
    fractions = hn::Max(fractions, hn::Abs(hn::Sub(x, hn::Trunc(x))));
  };
  if (numbers.size() < lanes) {
    for (const double x : numbers) see(hn::Set(d, x));
  } else {
    const size_t last = numbers.size() - lanes;
    for (size_t i = 0; i < last; i += lanes) see(hn::LoadU(d, numbers.data() + i));
    see(hn::LoadU(d, numbers.data() + last));
  }
  *whole &= hn::AllTrue(d, hn::Eq(fractions, hn::Zero(d)));
  return hn::GetLane(hn::MaxOfLanes(d, sizes));
}

}  // namespace kstep::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::search {

HWY_EXPORT(Measure);

absl::StatusOr<Scale> ChooseScale(const Landscape& landscape, int k) {
  constexpr double kRelativeTolerance = 1e-9;
  constexpr int kValueBits = 60;
  static_assert(kValueLimit == Value{1} << kValueBits);

  const uint32_t begin = landscape.offsets.front();
  bool whole = true;
  const double gain = HWY_DYNAMIC_DISPATCH(Measure)(landscape.gains, &whole);
  const double coupling = HWY_DYNAMIC_DISPATCH(Measure)(
      landscape.couplings.subspan(begin, landscape.offsets.back() - begin), &whole);
  const double weight =
      landscape.largest_weight > 0 ? landscape.largest_weight : std::max(gain, coupling);
  double magnitude = k * (gain + k * coupling);
  if (!std::isfinite(magnitude)) return Invalid("graph.weights: their sums overflow");

  Scale scale;
  if (whole && weight <= kLargestWhole) {
    if (magnitude >= kValueLimit) {
      return Invalid("graph.weights: whole numbers this large cannot be added up exactly");
    }
  } else {
    const double tolerance = kRelativeTolerance * weight;
    magnitude = std::max(magnitude, tolerance);
    int exponent = 0;
    std::frexp(magnitude, &exponent);
    scale.root = std::ldexp(1.0, (kValueBits - exponent) >> 1);
    scale.tolerance = scale.Fixed(tolerance);
  }
  scale.coupling = scale.Fixed(coupling);
  scale.magnitude = scale.Fixed(magnitude);
  return scale;
}

}  // namespace kstep::search
#endif
