#include "common/work/lookahead_task.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/wire/graph_hash.h"
#include "common/wire/states.h"
#include "common/work/imitation.h"
#include "common/work/reinforcement.h"

namespace kstep {
namespace {

// A unit stops drawing states at this many rows and edges, so that large graphs fit in a message.
constexpr size_t kUnitSize = 1'000'000;
// One candidate in this many comes from the middle of an episode.
constexpr int kMidEpisodeShare = 8;
// At least one candidate in this many is drawn for labelling alone, and one of those in this many
// has any number of steps left, so that every smaller k is learned too.
constexpr int kShallowShare = 4;

size_t SizeOf(const States& states) { return states.rows() + states.neighbors.size(); }

// For probes.
Settings Small(Settings settings) {
  settings.unit_starts = settings.unit_labels = settings.screen = 4;
  return settings;
}

// The states where the policy's favourite move is least probable. Elsewhere a group's episodes
// mostly agree, which teaches RL nothing. No label is needed to find them.
States LeastSure(const ScoredStates& pool, size_t count) {
  std::vector<float> sureness;
  for (size_t state = 0; state < pool.states.size(); ++state) {
    sureness.push_back(std::ranges::max(pool.states.Of(state, pool.probabilities)));
  }
  States chosen;
  for (const uint32_t state : Lowest(sureness, count)) chosen.Add(pool.states, state);
  return chosen;
}

class LookaheadTask : public Task {
 public:
  LookaheadTask(const Settings& settings, ProblemSource graphs,
                std::shared_ptr<const Network> network)
      : settings_(settings),
        network_(std::move(network)),
        graphs_(std::move(graphs)),
        label_graphs_(graphs_) {
    if (settings.label_nodes > 0) {
      label_graphs_.own.clear();
      label_graphs_.distribution.nodes = {settings.label_nodes};
    }
  }

  const NetworkInfo& network() const override { return network_->info(); }
  absl::StatusOr<std::vector<float>> InitialWeights() const override {
    return network_->InitialWeights(settings_.seed);
  }
  bool NeedsLabels() const override { return settings_.imitates(); }

  absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const override {
    const Policy policy = {*network_, weights};
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    int k = settings_.k;
    if (settings_.min_k > 0) k -= random.Below(k - settings_.min_k + 1);
    ScoredStates pool;
    const size_t most = std::min(kUnitSize, kUnitSize * settings_.screen / settings_.group / k);
    while (pool.states.size() < size_t{1} * settings_.unit_starts * settings_.screen &&
           SizeOf(pool.states) < most) {
      Draw(graphs_, k, random, &pool.states);
    }
    KSTEP_RETURN_IF_ERROR(pool.Score(policy));
    KSTEP_ASSIGN_OR_RETURN(const Episodes played,
                           Play(policy, LeastSure(pool, Kept(pool.states.size())), settings_.group,
                                settings_.exactly, random));
    ActorOutput output;
    if (settings_.reinforces()) {
      *output.rollouts.mutable_moves() = MovesOf(played, settings_.group, settings_.reward_scale);
    }
    if (settings_.imitates()) {
      KSTEP_ASSIGN_OR_RETURN(output.candidates, Propose(pool, played, policy, random));
    }
    return output;
  }

  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                  std::span<const float> weights) const override {
    for (const v1::Rollouts& rollouts : shard.rollouts()) KSTEP_RETURN_IF_ERROR(Check(rollouts));
    for (const v1::LabelledStates& labelled : shard.labelled())
      KSTEP_RETURN_IF_ERROR(Check(labelled));
    const Policy policy = {*network_, weights};
    return shard.labelled().empty() ? ReinforcementGradient(policy, shard, settings_.clip)
                                    : ImitationGradient(policy, shard);
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    return CheckMoves(rollouts.moves(), int64_t{settings_.unit_starts} * settings_.group,
                      settings_.k);
  }

  absl::Status Check(const v1::LabelledStates& labelled) const override {
    return CheckLabels(labelled, settings_.unit_labels);
  }

  absl::StatusOr<std::string> ActorProbe() const override {
    KSTEP_ASSIGN_OR_RETURN(const std::vector<float> weights, InitialWeights());
    KSTEP_ASSIGN_OR_RETURN(const ActorOutput output,
                           LookaheadTask(Small(settings_), graphs_, network_).Act({}, weights));
    return ContentHash(output.rollouts.SerializeAsString() +
                       output.candidates.value_or(v1::Candidates()).SerializeAsString());
  }

  absl::StatusOr<std::string> GradientProbe() const override {
    // A gradient worker has none of the user's graphs, and no time for deep labels.
    Settings settings = Small({});
    settings.k = std::min(settings.k, settings_.k);
    const LookaheadTask small(settings, settings_.Source(), network_);
    KSTEP_ASSIGN_OR_RETURN(const std::vector<float> weights, InitialWeights());
    KSTEP_ASSIGN_OR_RETURN(ActorOutput output, small.Act({}, weights));
    v1::Shard shards[2];
    *shards[0].add_rollouts() = std::move(output.rollouts);
    KSTEP_ASSIGN_OR_RETURN(*shards[1].add_labelled(), Screen(*output.candidates));
    std::string bytes;
    for (const v1::Shard& shard : shards) {
      KSTEP_ASSIGN_OR_RETURN(const v1::ShardGradient gradient, small.Differentiate(shard, weights));
      bytes += gradient.SerializeAsString();
    }
    return ContentHash(bytes);
  }

 private:
  size_t Kept(size_t screened) const {
    return (screened + settings_.screen - 1) / settings_.screen;
  }

  void Draw(const ProblemSource& source, int steps, Random& random, States* states) const {
    const std::shared_ptr<const Problem> problem = source.Draw(random);
    states->Add(*problem, DrawSides(*problem, settings_.states, random), {}, steps);
  }

  int LabelSteps(int k) const { return settings_.label_k > 0 ? std::min(k, settings_.label_k) : k; }

  void DrawCandidate(int k, Random& random, States* states) const {
    const int most = LabelSteps(k);
    Draw(label_graphs_, random.Below(kShallowShare) == 0 ? 1 + random.Below(most) : most, random,
         states);
  }

  // Adds states that have been scored already, where the limits on labels allow them.
  void Reuse(const ScoredStates& pool, const Episodes& played, size_t wanted, Random& random,
             ScoredStates* proposed) const {
    if (settings_.label_nodes > 0 || settings_.label_budget > 0) return;
    const int k = pool.states.steps_left[0];
    std::vector<uint32_t> later;
    for (size_t state = 0; state < played.met.states.size(); ++state) {
      const uint32_t steps = played.met.states.steps_left[state];
      if (steps < k && steps <= LabelSteps(k)) later.push_back(state);
    }
    random.Shuffle(later);
    later.resize(std::min(later.size(), wanted / kMidEpisodeShare));
    for (const uint32_t state : later) proposed->Add(played.met, state);
    const size_t room = wanted - later.size() - wanted / kShallowShare;
    for (size_t state = 0; LabelSteps(k) == k && state < std::min(room, pool.states.size());
         ++state) {
      proposed->Add(pool, state);
    }
  }

  absl::StatusOr<v1::Candidates> Propose(const ScoredStates& pool, const Episodes& played,
                                         const Policy& policy, Random& random) const {
    const size_t wanted = size_t{1} * settings_.unit_labels * settings_.screen;
    ScoredStates reused, proposed;
    Reuse(pool, played, wanted, random, &reused);
    States& states = proposed.states;
    while (states.size() + reused.states.size() < wanted && SizeOf(states) < kUnitSize) {
      if (settings_.label_budget > 0) {
        Random member({kLabelPoolStream, settings_.seed, random.Below(settings_.label_budget)});
        DrawCandidate(settings_.k, member, &states);
      } else {
        DrawCandidate(pool.states.steps_left[0], random, &states);
      }
    }
    KSTEP_RETURN_IF_ERROR(proposed.Score(policy));
    for (size_t state = 0; state < reused.states.size(); ++state) proposed.Add(reused, state);
    v1::Candidates candidates;
    ToProto(states, candidates.mutable_states());
    candidates.mutable_probabilities()->Add(proposed.probabilities.begin(),
                                            proposed.probabilities.end());
    candidates.set_keep(Kept(states.size()));
    candidates.set_exactly(settings_.exactly);
    if (settings_.label == LabelRule::kOne) candidates.set_one_member_seed(random.Bits());
    return candidates;
  }

  const Settings settings_;
  const std::shared_ptr<const Network> network_;
  const ProblemSource graphs_;
  ProblemSource label_graphs_;
};

}  // namespace

std::unique_ptr<Task> MakeLookaheadTask(const Settings& settings, ProblemSource graphs,
                                        std::shared_ptr<const Network> network) {
  return std::make_unique<LookaheadTask>(settings, std::move(graphs), std::move(network));
}

}  // namespace kstep
