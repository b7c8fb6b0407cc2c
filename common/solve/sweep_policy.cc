#include "common/solve/sweep_policy.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"

// The network keeps vectors in arrays, which these targets' vectors cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/solve/sweep_policy.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kReplicas> d;
using Floats = hn::Vec<decltype(d)>;

// Unfused, since not every target can fuse.
template <int kCount>
HWY_INLINE Floats Dot(const Floats* values, const PerReplica<float>* weights, size_t lane) {
  Floats sum = hn::Zero(d);
  for (int i = 0; i < kCount; ++i) {
    sum = hn::Add(sum, hn::Mul(values[i], hn::Load(d, &weights[i][lane])));
  }
  return sum;
}

void SweepNetwork(const float* inputs, const PerReplica<float>* weights, Coefficients* outputs) {
  constexpr int kInputs = SweepPolicy::kInputs, kUnits = kInputs + SweepPolicy::kHidden;
  constexpr hn::Rebind<int16_t, decltype(d)> narrow;
  for (size_t lane = 0; lane < kReplicas; lane += hn::Lanes(d)) {
    const PerReplica<float>* row = weights;
    Floats units[kUnits];
    for (int i = 0; i < kInputs; ++i) units[i] = hn::Set(d, inputs[i]);
    for (int i = kInputs; i < kUnits; ++i, row += kInputs) {
      units[i] = hn::Max(Dot<kInputs>(units, row, lane), hn::Zero(d));
    }
    for (int i = 0; i < Coefficients::kCount; ++i, row += kUnits) {
      const Floats limit = hn::Set(d, Coefficients::kLimit);
      const Floats value = hn::Min(hn::Max(Dot<kUnits>(units, row, lane), hn::Neg(limit)), limit);
      const Floats stored = hn::Mul(value, hn::Set(d, Coefficients::One(i)));
      hn::Store(hn::DemoteTo(narrow, hn::ConvertTo(hn::RebindToSigned<decltype(d)>(), stored)),
                narrow, &outputs->lanes[i][lane]);
    }
  }
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(SweepNetwork);

SweepPolicy::Weights SweepPolicy::Shared(std::span<const float> parameters) {
  Weights weights(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) weights[i].fill(parameters[i]);
  return weights;
}

std::vector<float> SweepPolicy::InitialParameters(Random& random) {
  std::vector<float> parameters(kParameters);
  for (int i = 0; i < kHiddenWeights; ++i) {
    parameters[i] = static_cast<float>(random.Gaussian() * (i % kInputs == 1 ? 0.7 : 0.35));
  }
  // Each coefficient's value halfway through a run, and its rise from there to the end. These
  // lines suit ±1 tori. Other families can be learned from them, while from lines that suit random
  // graphs, training never catches annealing on lattices.
  constexpr float kLines[Coefficients::kCount][2] = {{4.4f, -0.7f}, {-1.6f, 1.3f},  {0.4f, 0},
                                                     {1, -0.9f},    {-1.1f, -0.1f}, {-1.2f, -1.4f},
                                                     {1.5f, 0.7f}};
  for (int i = 0; i < Coefficients::kCount; ++i) {
    std::ranges::copy(kLines[i], &parameters[kHiddenWeights + i * (kInputs + kHidden)]);
  }
  return parameters;
}

SweepPolicy::SweepPolicy(const SweepGraph& swept, const Weights& weights)
    : swept_(swept), weights_(weights), coefficients_(swept.kinds.size()) {
  KSTEP_CHECK(weights.size() == kParameters);
}

void SweepPolicy::Prepare(double progress, double sweeps) {
  // Far beyond the lengths met in training, the network would be guessing.
  const double length = std::log(std::clamp(sweeps, 20.0, 16000.0) / 1000) / 3;
  for (size_t kind = 0; kind < coefficients_.size(); ++kind) {
    const auto [sparseness, dominance] = swept_.kinds[kind];
    // Each is shifted and scaled to lie mostly within 1 of 0.
    const float inputs[kInputs] = {1,
                                   static_cast<float>(2 * progress - 1),
                                   static_cast<float>(length),
                                   2 * (sparseness - swept_.mean_sparseness),
                                   dominance,
                                   2 * swept_.mean_sparseness - 1.5f,
                                   2 * swept_.unevenness - 0.5f,
                                   swept_.sign_bias - 0.5f,
                                   std::min(4 * swept_.short_cycle_share, 1.5f) - 0.5f};
    HWY_DYNAMIC_DISPATCH(SweepNetwork)(inputs, weights_.data(), &coefficients_[kind]);
  }
}

}  // namespace kstep
#endif  // HWY_ONCE
