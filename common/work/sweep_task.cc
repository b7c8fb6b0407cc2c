#include "common/work/sweep_task.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/solve/reduce.h"
#include "common/solve/sweep_policy.h"
#include "common/wire/graph_hash.h"

namespace kstep {
namespace {

// Lengths are drawn from --sweeps on a logarithmic scale, the longer ones more often: a policy
// stalls on runs longer than it has met. At first, to save time, only this much of it is used.
constexpr double kFirstReach = 0.8;
constexpr double kLastPerturbation = 0.4;  // As a share of the first.
constexpr int kUnreducedOneIn = 4;         // So that --noreduce meets nothing new.

// Replica r and replica r + kMirroredPairs are perturbed in opposite directions.
constexpr int kMirroredPairs = kReplicas / 2;

// For each parameter, bit r is set if replica r has it raised, and clear if lowered. Whoever takes
// the gradient draws these again, so that only the cuts need to be sent.
std::vector<uint32_t> Perturbations(uint64_t seed, UnitId unit, int run) {
  Random random({kTrainingStream, seed, static_cast<uint64_t>(unit.update),
                 static_cast<uint64_t>(unit.index), static_cast<uint64_t>(run)});
  std::vector<uint32_t> raised(SweepPolicy::kParameters);
  for (uint32_t& bits : raised) {
    const auto half = static_cast<uint32_t>(random.Below(1 << kMirroredPairs));
    bits = half | ~half << kMirroredPairs;
  }
  return raised;
}

// A replica's reward is its rank in its run, so that every graph counts alike. It rises faster than
// the rank, because a solve keeps only its best replicas. Equal cuts share a rank.
std::array<double, kReplicas> Rewards(std::span<const double> cuts) {
  double largest = 0;
  for (const double cut : cuts) largest = std::max(largest, std::abs(cut));
  const double rounding = 1e-12 * largest;
  std::array<double, kReplicas> rewards;
  for (int r = 0; r < kReplicas; ++r) {
    double rank = 0;
    for (const double cut : cuts) rank += (cuts[r] > cut + rounding) + (cuts[r] >= cut - rounding);
    rank /= 2 * kReplicas;
    rewards[r] = rank * std::sqrt(rank);
  }
  return rewards;
}

class SweepTask : public Task {
 public:
  SweepTask(const Settings& settings, ProblemSource graphs)
      : settings_(settings), graphs_(std::move(graphs)) {}

  const NetworkInfo& network() const override { return network_; }
  absl::StatusOr<std::vector<float>> InitialWeights() const override {
    Random random({kInitialWeightsStream, settings_.seed});
    return SweepPolicy::InitialParameters(random);
  }
  bool NeedsLabels() const override { return false; }

  absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const override {
    const double progress =
        std::min(1.0, static_cast<double>(unit.update) / settings_.schedule_updates);
    const auto size =
        static_cast<float>(settings_.perturbation * std::lerp(1.0, kLastPerturbation, progress));
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    ActorOutput output;
    for (int run = 0; run < settings_.unit_runs; ++run) {
      const std::vector<uint32_t> raised = Perturbations(settings_.seed, unit, run);
      SweepPolicy::Weights perturbed(weights.size());
      for (size_t i = 0; i < weights.size(); ++i) {
        for (int r = 0; r < kReplicas; ++r) {
          perturbed[i][r] = weights[i] + size * (2 * static_cast<int>((raised[i] >> r) & 1) - 1);
        }
      }
      const auto cuts = RollOut(perturbed, progress, random);
      output.rollouts.mutable_cuts()->Add(cuts.begin(), cuts.end());
    }
    return output;
  }

  // Each parameter moves towards the side of each mirrored pair that did better.
  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                  std::span<const float> weights) const override {
    v1::ShardGradient result;
    result.mutable_gradient()->Resize(weights.size(), 0);
    float* const gradient = result.mutable_gradient()->mutable_data();
    UnitId unit = {shard.update(), static_cast<int>(shard.first_unit())};
    for (const v1::Rollouts& rollouts : shard.rollouts()) {
      KSTEP_RETURN_IF_ERROR(Check(rollouts));
      for (int run = 0; run < settings_.unit_runs; ++run) {
        const auto rewards = Rewards({&rollouts.cuts()[run * kReplicas], kReplicas});
        const std::vector<uint32_t> raised = Perturbations(settings_.seed, unit, run);
        for (int r = 0; r < kMirroredPairs; ++r) {
          const auto lead = static_cast<float>(2 * (rewards[r] - rewards[r + kMirroredPairs]));
          for (size_t i = 0; i < raised.size(); ++i)
            gradient[i] += (raised[i] >> r) & 1 ? -lead : lead;
        }
      }
      ++unit.index;
    }
    result.set_terms(shard.rollouts_size() * settings_.unit_runs * kReplicas);
    result.set_states(result.terms());
    return result;
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    if (rollouts.cuts_size() != settings_.unit_runs * kReplicas ||
        !std::ranges::all_of(rollouts.cuts(), [](double cut) { return std::isfinite(cut); })) {
      return Invalid("rollouts: there must be a finite cut for each replica of each run");
    }
    return absl::OkStatus();
  }

  absl::Status Check(const v1::LabelledStates&) const override {
    return Invalid("the sweep policy takes no labelled states");
  }

  absl::StatusOr<std::string> ActorProbe() const override {
    return ContentHash(Small(graphs_).Act({}, *InitialWeights())->rollouts.SerializeAsString());
  }

  absl::StatusOr<std::string> GradientProbe() const override {
    const SweepTask small = Small({});
    v1::Shard shard;
    *shard.add_rollouts() = small.Act({}, *InitialWeights())->rollouts;
    return ContentHash(small.Differentiate(shard, *InitialWeights())->SerializeAsString());
  }

 private:
  SweepTask Small(ProblemSource graphs) const {
    Settings small = settings_;
    small.unit_runs = 2;
    small.sweeps = {20};
    return {small, std::move(graphs)};
  }

  std::array<double, kReplicas> RollOut(const SweepPolicy::Weights& weights, double progress,
                                        Random& random) const {
    const std::shared_ptr<const Problem> drawn = graphs_.Draw(random);
    const Graph graph =
        random.Below(kUnreducedOneIn) == 0 ? drawn->graph() : CoreOf(drawn->graph());
    const SweepGraph swept(graph);
    SweepPolicy policy(swept, weights);
    const auto [fewest, most] = settings_.sweeps;
    const double along = std::sqrt(random.Uniform()) * std::lerp(kFirstReach, 1.0, progress);
    const int64_t sweeps =
        std::llround(fewest * std::pow(static_cast<double>(most) / fewest, along));
    Budget budget;
    return RunReplicas(swept, policy, {sweeps}, budget, random).cuts;
  }

  const Settings settings_;
  const ProblemSource graphs_;
  const NetworkInfo network_ = {.layout = SweepLayout()};
};

}  // namespace

Graph CoreOf(const Graph& graph) {
  const Reduction<double> reduction(graph);
  return reduction.core().edges() > 0 ? reduction.core() : graph;
}

std::unique_ptr<Task> MakeSweepTask(const Settings& settings, ProblemSource graphs) {
  return std::make_unique<SweepTask>(settings, std::move(graphs));
}

}  // namespace kstep
