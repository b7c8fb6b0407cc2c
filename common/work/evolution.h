// The solver policies learn from their own runs, in which 32 perturbed copies of a policy work on
// one problem. The walk perturbs its weights, which makes this an evolution strategy.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/settings/settings.h"
#include "common/sweep/replicas.h"
#include "common/work/task.h"

namespace kstep {

inline constexpr int kMirroredPairs = kReplicas / 2;

// How large perturbations are at this point of the schedule.
double PerturbationAt(const Settings& settings, double progress);

// Each copy's rank in its run, from 0 to 1, so that every problem counts alike. Equal cuts share
// one.
std::array<double, kReplicas> Ranks(std::span<const double> cuts);

// The copies of a run. Copy r and copy r + 16 are perturbed in opposite directions.
class PerturbedWeights {
 public:
  // The weights must outlive it.
  PerturbedWeights(const Settings& settings, UnitId unit, int run, std::span<const float> weights);

  bool IsRaised(size_t weight, int copy) const { return (raised_[weight] >> copy) & 1; }
  float At(size_t weight, int copy) const {
    return weights_[weight] + (IsRaised(weight, copy) ? size_ : -size_);
  }

 private:
  std::span<const float> weights_;
  float size_;
  // A bit for each copy. Whoever takes the gradient draws these again, so only the cuts are sent.
  std::vector<uint32_t> raised_;
};

// Draws a run's length on a logarithmic scale, the longer ones more often: a policy stalls on runs
// longer than it has met. Early in training, to save time, the longest are left out.
double DrawLength(Range<int> lengths, double progress, Random& random);

absl::Status CheckCuts(const Settings& settings, const v1::Rollouts& rollouts);

// Each weight moves towards the side of each mirrored pair that did better.
absl::StatusOr<v1::ShardGradient> EvolutionGradient(const Settings& settings,
                                                    const v1::Shard& shard,
                                                    std::span<const float> weights);

}  // namespace kstep
