#include "common/work/sweep_task.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/solve/reduce.h"
#include "common/solve/sweep_policy.h"
#include "common/walk/eased.h"
#include "common/wire/graph_hash.h"
#include "common/work/evolution.h"
#include "common/work/sweep_exploration.h"
#include "common/work/zero_gradient.h"

namespace kstep {
namespace {

constexpr int kUnreducedOneIn = 4;  // So that --noreduce meets nothing new.
// A kernel with one replica runs the 32 in turn, so its longest runs are this many times shorter.
constexpr int kCostOfTurns = 6;

class SweepTask : public Task {
 public:
  SweepTask(const Settings& settings, ProblemSource graphs)
      : settings_(settings), graphs_(std::move(graphs)) {}

  const NetworkInfo& network() const override { return network_; }
  absl::StatusOr<std::vector<float>> InitialWeights() const override {
    Random random({kInitialWeightsStream, settings_.seed});
    return InitialSweepParameters(random);
  }
  bool NeedsLabels() const override { return false; }

  absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const override {
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    ActorOutput output;
    for (int run = 0; run < settings_.unit_runs; ++run)
      RollOut(weights, settings_.Progress(unit.update), random, output.rollouts);
    return output;
  }

  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                  std::span<const float> weights) const override {
    v1::ShardGradient result;
    const std::span<float> gradient = ZeroGradient(weights.size(), &result);
    for (const v1::Rollouts& rollouts : shard.rollouts()) {
      KSTEP_RETURN_IF_ERROR(Check(rollouts));
      for (int row = 0; row < rollouts.sweep_inputs_size() / SweepShape::kInputs; ++row) {
        SweepShape::Inputs inputs;
        SweepShape::Outputs d_loss;
        std::copy_n(&rollouts.sweep_inputs()[row * inputs.size()], inputs.size(), inputs.begin());
        for (int i = 0; i < d_loss.size(); ++i)
          d_loss[i] = -rollouts.sweep_advantages(row * d_loss.size() + i);
        AddSweepGradient(weights, inputs, d_loss, gradient);
      }
    }
    result.set_terms(shard.rollouts_size() * settings_.unit_runs * kReplicas);
    result.set_states(result.terms());
    return result;
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    const auto finite = [](float value) { return std::isfinite(value); };
    const int rows = rollouts.sweep_inputs_size() / SweepShape::kInputs;
    if (rows > 0 && rollouts.sweep_inputs_size() == rows * SweepShape::kInputs &&
        rollouts.sweep_advantages_size() == rows * SweepShape::kOutputs &&
        std::ranges::all_of(rollouts.sweep_inputs(), finite) &&
        std::ranges::all_of(rollouts.sweep_advantages(), finite)) {
      return absl::OkStatus();
    }
    return Invalid("rollouts: there must be whole rows of finite inputs and advantages");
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

  void RollOut(std::span<const float> weights, double progress, Random& random,
               v1::Rollouts& rollouts) const {
    const std::shared_ptr<const Problem> drawn = graphs_.Draw(random);
    const Graph graph =
        random.Below(kUnreducedOneIn) == 0 ? drawn->graph() : CoreOf(drawn->graph());
    const EasedGraph eased(graph);
    const SweepGraph swept(eased.graph());
    const auto [fewest, most] = settings_.sweeps;
    const double longest = swept.replicas() > 1 ? most : std::max(fewest, most / kCostOfTurns);
    // Short runs teach more for their time, so they are drawn more often.
    const double along = random.Uniform();
    const double sweeps = fewest * std::pow(longest / fewest, along * along * along);
    Explore(swept, weights, std::llround(sweeps), PerturbationAt(settings_, progress), random,
            rollouts);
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
