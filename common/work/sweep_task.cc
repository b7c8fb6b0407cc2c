#include "common/work/sweep_task.h"

#include <cmath>

#include "common/base/status.h"
#include "common/solve/reduce.h"
#include "common/solve/sweep_policy.h"
#include "common/walk/eased.h"
#include "common/wire/graph_hash.h"
#include "common/work/evolution.h"

namespace kstep {
namespace {

constexpr int kUnreducedOneIn = 4;  // So that --noreduce meets nothing new.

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
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    ActorOutput output;
    for (int run = 0; run < settings_.unit_runs; ++run) {
      const PerturbedWeights perturbed(settings_, unit, run, weights);
      SweepPolicy::Weights by_replica(weights.size());
      for (size_t i = 0; i < weights.size(); ++i) {
        for (int r = 0; r < kReplicas; ++r) by_replica[i][r] = perturbed.At(i, r);
      }
      const auto cuts = RollOut(by_replica, settings_.Progress(unit.update), random);
      output.rollouts.mutable_cuts()->Add(cuts.begin(), cuts.end());
    }
    return output;
  }

  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                  std::span<const float> weights) const override {
    return EvolutionGradient(settings_, shard, weights);
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    return CheckCuts(settings_, rollouts);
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
    const Graph graph = SweptForm(
        random.Below(kUnreducedOneIn) == 0 ? drawn->graph() : CoreOf(drawn->graph()), graphs_);
    const SweepGraph swept(graph);
    SweepPolicy policy(swept, weights);
    const int64_t sweeps = std::llround(DrawLength(settings_.sweeps, progress, random));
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

Graph SweptForm(Graph graph, const ProblemSource& source) {
  // Random Max-Cut has no penalties.
  if (source.own.empty() && graph.linear().empty()) return graph;
  return EasedGraph(graph).graph();
}

std::unique_ptr<Task> MakeSweepTask(const Settings& settings, ProblemSource graphs) {
  return std::make_unique<SweepTask>(settings, std::move(graphs));
}

}  // namespace kstep
