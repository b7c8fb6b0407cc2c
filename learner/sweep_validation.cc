#include "learner/sweep_validation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/solve/annealing.h"
#include "common/solve/sweep_policy.h"
#include "common/walk/eased.h"
#include "common/work/sweep_task.h"

namespace kstep {
namespace {

constexpr uint64_t kValidationGraphs = 16;

class SweepValidation : public Validation {
 public:
  SweepValidation(const Settings& settings, ProblemSource problems, int threads)
      : settings_(settings), graphs_(std::move(problems)), pool_(threads) {}

  // The replicas' mean cut beside annealing's, after the same number of sweeps.
  absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights, std::optional<double>,
                                      const std::stop_token& stop) override {
    std::array<std::pair<double, double>, kValidationGraphs> cuts;
    const auto compare = [&](size_t index, const StopCheck& stop_item) {
      Random random({kValidationStream, settings_.seed, index});
      const Graph graph = CoreOf(graphs_.Draw(random)->graph());
      const EasedGraph eased(graph);
      const SweepGraph swept(eased.graph());
      Annealing annealing(swept);
      SweepPolicy policy(swept, weights);
      cuts[index] = {MeanCut(swept, annealing, random, stop_item),
                     MeanCut(swept, policy, random, stop_item)};
      return absl::OkStatus();
    };
    KSTEP_RETURN_IF_ERROR(
        pool_.ForEach(cuts.size(), compare, [&] { return stop.stop_requested(); }));
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    double lead = 0, wins = 0;
    for (const auto& [annealed, learned] : cuts) {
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
  double MeanCut(const SweepGraph& swept, Rule& rule, Random random, const StopCheck& stop) const {
    const auto [fewest, most] = settings_.sweeps;
    const RunPlan plan = {std::llround(std::sqrt(static_cast<double>(fewest) * most))};
    Budget budget = {.stop = stop};
    const Population population = RunReplicas(swept, rule, plan, budget, random);
    return std::accumulate(population.cuts.begin(), population.cuts.end(), 0.0) / population.size;
  }

  const Settings settings_;
  const ProblemSource graphs_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Validation> MakeSweepValidation(const Settings& settings, ProblemSource problems,
                                                int threads) {
  return std::make_unique<SweepValidation>(settings, std::move(problems), threads);
}

}  // namespace kstep
