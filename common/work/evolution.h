// The evolution strategy by which the solver policies learn from their own runs. In a run, 32
// perturbed copies of the policy work on one problem.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/settings/settings.h"
#include "common/solve/replicas.h"
#include "common/work/task.h"

namespace kstep {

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
