#include "common/solve/sweep_policy.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"

namespace kstep {
namespace {

// Penalties make nearly all weights positive, and bring linear terms that those weights cancel.
// Such terms hold no vertex in place, so they do not count. A few weights may be positive by
// chance.
float HoldingBias(const SweepGraph& swept) {
  constexpr size_t kFewestEdges = 100;
  const bool penalties = swept.sign_bias > 0.8 && swept.graph.edges() >= kFewestEdges;
  return penalties ? 0 : std::min(swept.bias_strength, 2.f);
}

}  // namespace

SweepShape::Inputs SweepInputs(const SweepGraph& swept, size_t kind, double progress,
                               double sweeps) {
  // Far beyond the lengths met in training, the network would be guessing.
  const double length = std::log(std::clamp(sweeps, 20.0, 16000.0) / 1000) / 3;
  const auto time = static_cast<float>(2 * progress - 1);
  const auto [sparseness, dominance] = swept.kinds[kind];
  // Each is shifted and scaled to lie mostly within 1 of 0.
  return {1,
          time,
          static_cast<float>(length),
          2 * (sparseness - swept.mean_sparseness),
          dominance,
          2 * swept.mean_sparseness - 1.5f,
          2 * swept.unevenness - 0.5f,
          swept.sign_bias - 0.5f,
          std::min(4 * swept.short_cycle_share, 1.5f) - 0.5f,
          HoldingBias(swept),
          swept.kernel == Kernel::kDense ? 1.f : 0.f,
          1.5f * time * time - 0.5f};
}

std::vector<float> InitialSweepParameters(Random& random) {
  constexpr int kInputs = SweepShape::kInputs;
  std::vector<float> parameters(SweepShape::kParameters);
  for (int i = 0; i < SweepShape::kHiddenWeights; ++i) {
    parameters[i] = static_cast<float>(random.Gaussian() * (i % kInputs == 1 ? 0.7 : 0.35));
  }
  // Two kinds of rule do well, and training does not find its way from one to the other: one with
  // momentum and little noise on random graphs, and one nearer to annealing on lattices. These are
  // each coefficient's value halfway through a run, and its rise from there to the end.
  constexpr float kRandom[Coefficients::kCount][2] = {
      {2.2f, 0}, {-0.3f, 1.2f}, {-0.2f, 0.2f}, {0.3f, 0}, {0.5f, 0}, {-0.7f, -0.6f}, {-0.2f, 0.4f}};
  constexpr float kLattice[Coefficients::kCount][2] = {
      {4.4f, -0.7f},  {-1.6f, 1.3f},  {0.4f, 0},   {1, -0.9f},
      {-1.1f, -0.1f}, {-1.2f, -1.4f}, {1.5f, 0.7f}};
  // The first four units switch between them. Let g be over 1 on a graph that is sparse, even and
  // full of short cycles, and negative on most others. The units are g and g − 1, whose difference
  // is then 1 or 0, and g ± time / 2, whose difference is the time or 0.
  constexpr float kShifts[4][2] = {{0, 0}, {-1, 0}, {0, 0.5f}, {0, -0.5f}};
  for (int unit = 0; unit < 4; ++unit) {
    const SweepShape::Inputs g = {
        -0.7f + kShifts[unit][0], kShifts[unit][1], 0, 0, 0, 1.8f, -2.2f, 0, 1.6f, 0, -1};
    std::ranges::copy(g, &parameters[unit * kInputs]);
  }
  for (int i = 0; i < Coefficients::kCount; ++i) {
    float* row = &parameters[SweepShape::kHiddenWeights + i * (kInputs + SweepShape::kHidden)];
    std::ranges::copy(kRandom[i], row);
    const float middle = kLattice[i][0] - kRandom[i][0], rise = kLattice[i][1] - kRandom[i][1];
    std::ranges::copy(std::array{middle, -middle, rise, -rise}, row + kInputs);
  }
  return parameters;
}

SweepPolicy::SweepPolicy(const SweepGraph& swept, std::span<const float> parameters)
    : swept_(swept), parameters_(parameters), coefficients_(swept.kinds.size()) {
  KSTEP_CHECK(parameters.size() == SweepShape::kParameters);
}

Stage SweepPolicy::At(double progress, double sweeps) {
  for (size_t kind = 0; kind < coefficients_.size(); ++kind) {
    const auto outputs = SweepOutputs(parameters_, SweepInputs(swept_, kind, progress, sweeps));
    for (int i = 0; i < Coefficients::kCount; ++i)
      coefficients_[kind].lanes[i].fill(Coefficients::Stored(i, outputs[i]));
  }
  return {.coefficients = coefficients_};
}

}  // namespace kstep
