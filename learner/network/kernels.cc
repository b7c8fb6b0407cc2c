#include "learner/network/kernels.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/network/kernels.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that it is compiled for each target.
#include "common/policy/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE void AddTo(Vector value, float* to) { Write(Add(Read(to), value), to); }

// Where a maximum is tied, its whole gradient goes to the first that reaches it.
HWY_INLINE void GatherRowBackward(const Features& features, size_t row, int width, GatherValues v,
                                  GatherGradients d) {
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
HWY_INLINE void PoolStateBackward(const Features& features, size_t state, int width, GatherValues v,
                                  GatherGradients d) {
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
        unclaimed[place] = IfThenElse(wins, All(kInfinity), unclaimed[place]);
        value = IfThenElse(wins, All(-kInfinity), value);
      }
      AddTo(gradient, d.x + row * width + c);
    }
  }
}

HWY_INLINE void NormalizeRowBackward(size_t row, int width, GatherValues v, GatherGradients d) {
  const size_t at = row * width;
  const Vector factor = All(v.factors[row]);
  const float* x = v.gathered + row * kGathered * width;
  const Vector along = All(Dot(d.x + at, x, width) * (-1.0f / width));
  for (int c = 0; c < width; c += kLanes) {
    AddTo(Mul(factor, Fused(along, Read(x + c), Read(d.x + at + c))), d.h + at + c);
  }
}

}  // namespace kstep::HWY_NAMESPACE::layer

namespace kstep::HWY_NAMESPACE {
using namespace layer;  // NOLINT(google-build-using-namespace)

void GatherForward(const Features& features, int width, GatherValues v) {
  InverseRmsOfRows(v.h, features.rows(), width, v.factors);
  for (size_t row = 0; row < features.rows(); ++row) {
    GatherRow(features, row, v.h, v.factors, v.slope, width, v.gathered + row * kGathered * width);
  }
  for (size_t state = 0; state < features.states(); ++state) {
    PoolState(features, state, v.h, v.factors, width, v.pooled + state * kPooled * width);
  }
}

void GatherBackward(const Features& features, int width, GatherValues v, GatherGradients d) {
  for (size_t state = 0; state < features.states(); ++state) {
    const size_t first = features.starts[state], end = features.starts[state + 1];
    for (size_t row = first; row < end; ++row) GatherRowBackward(features, row, width, v, d);
    PoolStateBackward(features, state, width, v, d);
    for (size_t row = first; row < end; ++row) NormalizeRowBackward(row, width, v, d);
  }
}

void ActivateForward(const Features& features, int width, const float* rows, const float* context,
                     float* active) {
  for (size_t state = 0; state < features.states(); ++state) {
    for (int c = 0; c < width; c += kLanes) {
      const Vector shared = Read(context + state * width + c);
      for (size_t row = features.starts[state]; row < features.starts[state + 1]; ++row) {
        Write(Max(Add(Read(rows + row * width + c), shared), All(0)), active + row * width + c);
      }
    }
  }
}

void ActivateBackward(const Features& features, int width, const float* active,
                      const float* active_gradient, float* rows_gradient, float* context_gradient) {
  for (size_t state = 0; state < features.states(); ++state) {
    for (int c = 0; c < width; c += kLanes) {
      Vector sum = All(0);
      for (size_t row = features.starts[state]; row < features.starts[state + 1]; ++row) {
        const size_t at = row * width + c;
        const Vector passed =
            IfThenElseZero(Gt(Read(active + at), All(0)), Read(active_gradient + at));
        Write(passed, rows_gradient + at);
        sum = Add(sum, passed);
      }
      Write(sum, context_gradient + state * width + c);
    }
  }
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(GatherForward);
HWY_EXPORT(GatherBackward);
HWY_EXPORT(ActivateForward);
HWY_EXPORT(ActivateBackward);

void GatherForward(const Features& features, int width, GatherValues values) {
  HWY_DYNAMIC_DISPATCH(GatherForward)(features, width, values);
}

void GatherBackward(const Features& features, int width, GatherValues values,
                    GatherGradients gradients) {
  HWY_DYNAMIC_DISPATCH(GatherBackward)(features, width, values, gradients);
}

void ActivateForward(const Features& features, int width, const float* rows, const float* context,
                     float* active) {
  HWY_DYNAMIC_DISPATCH(ActivateForward)(features, width, rows, context, active);
}

void ActivateBackward(const Features& features, int width, const float* active,
                      const float* active_gradient, float* rows_gradient, float* context_gradient) {
  HWY_DYNAMIC_DISPATCH(ActivateBackward)
  (features, width, active, active_gradient, rows_gradient, context_gradient);
}

}  // namespace kstep
#endif
