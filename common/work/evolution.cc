#include "common/work/evolution.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/work/zero_gradient.h"

namespace kstep {
namespace {

constexpr double kFirstReach = 0.8;  // The share of the range of lengths that is used at first.
constexpr double kLastPerturbation = 0.4;  // As a share of the first.

// It rises faster than the rank, because a solve keeps only its best runs.
double Reward(double rank) { return rank * std::sqrt(rank); }

}  // namespace

double PerturbationAt(const Settings& settings, double progress) {
  return settings.perturbation * std::lerp(1.0, kLastPerturbation, progress);
}

std::array<double, kReplicas> Ranks(std::span<const double> cuts) {
  double largest = 0;
  for (const double cut : cuts) largest = std::max(largest, std::abs(cut));
  const double rounding = 1e-12 * largest;
  std::array<double, kReplicas> ranks = {};
  for (int r = 0; r < kReplicas; ++r) {
    for (const double cut : cuts)
      ranks[r] += (cuts[r] > cut + rounding) + (cuts[r] >= cut - rounding);
    ranks[r] /= 2 * kReplicas;
  }
  return ranks;
}

PerturbedWeights::PerturbedWeights(const Settings& settings, UnitId unit, int run,
                                   std::span<const float> weights)
    : weights_(weights),
      size_(static_cast<float>(PerturbationAt(settings, settings.Progress(unit.update)))),
      raised_(weights.size()) {
  Random random({kTrainingStream, settings.seed, static_cast<uint64_t>(unit.update),
                 static_cast<uint64_t>(unit.index), static_cast<uint64_t>(run)});
  for (uint32_t& bits : raised_) {
    const auto half = static_cast<uint32_t>(random.Below(1 << kMirroredPairs));
    bits = half | ~half << kMirroredPairs;
  }
}

double DrawLength(Range<int> lengths, double progress, Random& random) {
  const double along = std::sqrt(random.Uniform()) * std::lerp(kFirstReach, 1.0, progress);
  return lengths.low * std::pow(static_cast<double>(lengths.high) / lengths.low, along);
}

absl::Status CheckCuts(const Settings& settings, const v1::Rollouts& rollouts) {
  if (rollouts.cuts_size() != settings.unit_runs * kReplicas ||
      !std::ranges::all_of(rollouts.cuts(), [](double cut) { return std::isfinite(cut); })) {
    return Invalid("rollouts: there must be a finite cut for each replica of each run");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ShardGradient> EvolutionGradient(const Settings& settings,
                                                    const v1::Shard& shard,
                                                    std::span<const float> weights) {
  v1::ShardGradient result;
  const std::span<float> gradient = ZeroGradient(weights.size(), &result);
  UnitId unit = {shard.update(), static_cast<int>(shard.first_unit())};
  for (const v1::Rollouts& rollouts : shard.rollouts()) {
    KSTEP_RETURN_IF_ERROR(CheckCuts(settings, rollouts));
    for (int run = 0; run < settings.unit_runs; ++run) {
      const auto ranks = Ranks({&rollouts.cuts()[run * kReplicas], kReplicas});
      const PerturbedWeights perturbed(settings, unit, run, weights);
      for (int r = 0; r < kMirroredPairs; ++r) {
        const auto lead =
            static_cast<float>(2 * (Reward(ranks[r]) - Reward(ranks[r + kMirroredPairs])));
        for (size_t i = 0; i < weights.size(); ++i)
          gradient[i] += perturbed.IsRaised(i, r) ? -lead : lead;
      }
    }
    ++unit.index;
  }
  result.set_terms(shard.rollouts_size() * settings.unit_runs * kReplicas);
  result.set_states(result.terms());
  return result;
}

}  // namespace kstep
