#include "common/work/walk_task.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/walk/policy.h"
#include "common/wire/graph_hash.h"
#include "common/work/evolution.h"
#include "common/work/sweep_task.h"
#include "common/work/walk_imitation.h"

namespace kstep {
namespace {

constexpr double kEarliness = 1e-5;  // What getting there at once is worth, in units.

class WalkTask : public Task {
 public:
  WalkTask(const Settings& settings, ProblemSource problems)
      : settings_(settings), problems_(std::move(problems)) {}

  const NetworkInfo& network() const override { return network_; }
  absl::StatusOr<std::vector<float>> InitialWeights() const override {
    Random random({kInitialWeightsStream, settings_.seed});
    return InitialWalkWeights(random);
  }
  bool NeedsLabels() const override { return settings_.imitates(); }

  absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const override {
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    ActorOutput output;
    WalkCandidates candidates(settings_.k);
    for (int run = 0; run < settings_.unit_runs; ++run) {
      const SettledWalk start(problems_.Draw(random)->graph(), random);
      const double spans = DrawLength(settings_.flips, settings_.Progress(unit.update), random);
      if (settings_.imitates()) {
        const int wanted = (settings_.unit_labels + settings_.unit_runs - 1) / settings_.unit_runs;
        candidates.Collect(start.walk, weights, spans, wanted);
      }
      if (!settings_.reinforces()) continue;
      const PerturbedWeights perturbed(settings_, unit, run, weights);
      std::vector<float> own(weights.size());
      for (int copy = 0; copy < kReplicas; ++copy) {
        for (size_t i = 0; i < own.size(); ++i) own[i] = perturbed.At(i, copy);
        output.rollouts.add_cuts(start.Score(WalkPolicy(own), spans));
      }
    }
    if (settings_.imitates()) output.candidates = candidates.Propose(settings_.unit_labels);
    return output;
  }

  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                  std::span<const float> weights) const override {
    if (shard.labelled().empty())
      return settings_.reinforces() ? EvolutionGradient(settings_, shard, weights)
                                    : v1::ShardGradient();
    for (const v1::LabelledStates& labelled : shard.labelled())
      KSTEP_RETURN_IF_ERROR(Check(labelled));
    return WalkImitationGradient(shard, weights);
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    return settings_.reinforces() ? CheckCuts(settings_, rollouts) : absl::OkStatus();
  }

  absl::Status Check(const v1::LabelledStates& labelled) const override {
    return CheckWalkLabels(labelled, settings_.unit_labels);
  }

  absl::StatusOr<std::string> ActorProbe() const override {
    const ActorOutput output = *Small(problems_).Act({}, *InitialWeights());
    return ContentHash(output.rollouts.SerializeAsString() +
                       output.candidates->SerializeAsString());
  }

  absl::StatusOr<std::string> GradientProbe() const override {
    const WalkTask small = Small({});
    const std::vector<float> weights = *InitialWeights();
    const ActorOutput output = *small.Act({}, weights);
    v1::Shard played, labelled;
    *played.add_rollouts() = output.rollouts;
    KSTEP_ASSIGN_OR_RETURN(*labelled.add_labelled(), Screen(*output.candidates));
    return ContentHash(small.Differentiate(played, weights)->SerializeAsString() +
                       small.Differentiate(labelled, weights)->SerializeAsString());
  }

 private:
  WalkTask Small(ProblemSource problems) const {
    Settings small = settings_;
    small.balance = Balance::kNormalized;
    small.unit_runs = small.unit_labels = 2;
    small.flips = {1};
    return {small, std::move(problems)};
  }

  const Settings settings_;
  const ProblemSource problems_;
  const NetworkInfo network_ = {.layout = WalkLayout()};
};

}  // namespace

SettledWalk::SettledWalk(const Graph& graph, Random& random)
    : core(CoreOf(graph)), eased(core), walked(eased.graph(), eased.groups()), walk(walked) {
  walk.StartAtRandom(random);
  walk.Settle([](int) { return true; });
}

double SettledWalk::Score(const Steering& steering, double spans, const StopCheck& stop) const {
  Walk own = walk;
  own.Run(steering, std::llround(spans * walked.span), [&](int) { return !(stop && stop()); });
  const WalkState& state = own.state();
  return (state.best - walk.best_value()) / state.unit - kEarliness * state.best_move / state.moves;
}

std::unique_ptr<Task> MakeWalkTask(const Settings& settings, ProblemSource problems) {
  return std::make_unique<WalkTask>(settings, std::move(problems));
}

}  // namespace kstep
