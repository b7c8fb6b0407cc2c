#include "learner/sweep_objective.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "common/solve/annealing.h"
#include "common/solve/sweep_policy.h"
#include "common/work/sweep_task.h"

namespace kstep {
namespace {

constexpr uint64_t kValidationGraphs = 16;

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

class SweepObjective : public Objective {
 public:
  SweepObjective(const Settings& settings, ProblemSource validation)
      : settings_(settings), graphs_(std::move(validation)) {}

  std::vector<float> InitialWeights() const override { return InitialSweepWeights(settings_.seed); }

  std::vector<Tensor> ToTensors(std::span<const float> weights) const override {
    return SweepTensors(weights);
  }

  std::vector<std::string> Counts() const override { return {"states", "episodes"}; }

  // Each parameter moves towards the side of each mirrored pair that did better.
  absl::StatusOr<Batch> Prepare(int64_t update, const std::vector<Unit>& units) const override {
    const std::vector<float> zeros(SweepPolicy::kParameters);
    Losses losses = {{0, zeros}, {0, zeros}};
    const double pairs = static_cast<double>(units.size()) * settings_.unit_runs * kMirroredPairs;
    for (int index = 0; index < units.size(); ++index) {
      for (int run = 0; run < settings_.unit_runs; ++run) {
        const auto rewards = Rewards({&units[index].rollouts.cuts()[run * kReplicas], kReplicas});
        const std::vector<uint32_t> raised = Perturbations(settings_.seed, {update, index}, run);
        for (int r = 0; r < kMirroredPairs; ++r) {
          const auto lead = static_cast<float>((rewards[r] - rewards[r + kMirroredPairs]) / pairs);
          for (size_t i = 0; i < raised.size(); ++i) {
            losses.reinforcement.gradient[i] -=
                lead * (2 * static_cast<int>((raised[i] >> r) & 1) - 1);
          }
        }
      }
    }
    return Batch{[losses](std::span<const float>) { return losses; },
                 {{"states", 2 * pairs}, {"episodes", 2 * pairs}}};
  }

  // The replicas' mean cut beside annealing's, after the same number of sweeps.
  absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights, std::optional<double>,
                                      const std::stop_token& stop) override {
    const SweepPolicy::Weights shared = SweepPolicy::Shared(weights);
    double lead = 0, wins = 0;
    for (uint64_t index = 0; index < kValidationGraphs; ++index) {
      Random random({kValidationStream, settings_.seed, index});
      const Graph graph = CoreOf(graphs_.Draw(random)->graph());
      const SweepGraph swept(graph);
      Annealing annealing(swept);
      SweepPolicy policy(swept, shared);
      const double annealed = MeanCut(swept, annealing, random, stop);
      const double learned = MeanCut(swept, policy, random, stop);
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      const double size = std::max(std::abs(annealed), std::abs(learned));
      if (size > 0) lead += (learned - annealed) / size / kValidationGraphs;
      wins += learned > annealed;
    }
    return Evaluation{
        .metrics = {{"lead_over_annealing", lead},
                    {"ahead_of_annealing", wins / kValidationGraphs}},
        .summary = absl::StrFormat("%+.3f%% on annealing, ahead on %d of %d graphs", 100 * lead,
                                   static_cast<int>(wins), kValidationGraphs),
        .beaten_by = lead < 0 ? "annealing" : ""};
  }

  std::string NextCommand(const std::string& model) const override {
    return absl::StrCat("solve GRAPH --method=sweep --model=", model);
  }

 private:
  double MeanCut(const SweepGraph& swept, Rule& rule, Random random,
                 const std::stop_token& stop) const {
    const auto [fewest, most] = settings_.sweeps;
    const RunPlan plan = {std::llround(std::sqrt(static_cast<double>(fewest) * most))};
    Budget budget = {.stop = [&] { return stop.stop_requested(); }};
    const auto cuts = RunReplicas(swept, rule, plan, budget, random).cuts;
    return std::accumulate(cuts.begin(), cuts.end(), 0.0) / kReplicas;
  }

  const Settings settings_;
  const ProblemSource graphs_;
};

}  // namespace

std::unique_ptr<Objective> MakeSweepObjective(const Settings& settings, ProblemSource validation) {
  return std::make_unique<SweepObjective>(settings, std::move(validation));
}

}  // namespace kstep
