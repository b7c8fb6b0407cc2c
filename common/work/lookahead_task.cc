#include "common/work/lookahead_task.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/wire/graph_hash.h"
#include "common/wire/states.h"
#include "common/work/episodes.h"

namespace kstep {
namespace {

// A unit stops drawing states at this many rows and edges, so that large graphs fit in a message.
constexpr size_t kUnitSize = 1'000'000;
// One candidate in this many comes from the middle of an episode.
constexpr int kMidEpisodeShare = 8;
// At least one candidate in this many is drawn for labelling alone, and one of those in this many
// has any number of steps left, so that every smaller k is learned too.
constexpr int kShallowShare = 4;
// Returns closer than this, in typical weights, differ only by rounding.
constexpr double kEqualReturns = 1e-9;

size_t SizeOf(const States& states) { return states.rows() + states.neighbors.size(); }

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
  LookaheadTask(const Settings& settings, ProblemSource graphs)
      : settings_(settings),
        shape_{settings.width, settings.layers},
        label_k_(settings.label_k > 0 ? settings.label_k : settings.k),
        graphs_(std::move(graphs)),
        label_graphs_(graphs_) {
    if (settings.label_nodes > 0) {
      label_graphs_.own.clear();
      label_graphs_.distribution.nodes = {settings.label_nodes};
    }
  }

  size_t parameters() const override { return CountWeights(shape_); }
  bool NeedsLabels(int64_t) const override { return settings_.imitates(); }

  absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const override {
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    ScoredStates pool;
    const size_t most =
        std::min(kUnitSize, kUnitSize * settings_.screen / settings_.group / settings_.k);
    while (pool.states.size() < size_t{1} * settings_.unit_starts * settings_.screen &&
           SizeOf(pool.states) < most) {
      Draw(graphs_, settings_.k, random, &pool.states);
    }
    pool.Score(shape_, weights);
    const Episodes played = Play(shape_, weights, LeastSure(pool, Kept(pool.states.size())),
                                 settings_.group, settings_.exactly, random);
    ActorOutput output;
    if (settings_.reinforces()) Report(played, output.rollouts.mutable_moves());
    if (settings_.imitates()) Propose(pool, played, weights, random, &output.candidates.emplace());
    return output;
  }

  absl::Status Check(const v1::Rollouts& rollouts) const override {
    const v1::Rollouts::Moves& moves = rollouts.moves();
    States states;
    KSTEP_RETURN_IF_ERROR(AppendFromProto(moves.states(), &states));
    if (moves.probabilities_size() != moves.rows_size() ||
        moves.advantages_size() != moves.rows_size() ||
        moves.episodes() > int64_t{settings_.unit_starts} * settings_.group ||
        moves.rows_size() > int64_t{moves.episodes()} * settings_.k ||
        states.size() > moves.rows_size()) {
      return Invalid("rollouts: lengths disagree");
    }
    for (int i = 0; i < moves.rows_size(); ++i) {
      if (moves.rows(i) >= states.rows() || !std::isfinite(moves.advantages(i)) ||
          !(moves.probabilities(i) > 0 && moves.probabilities(i) <= 1)) {
        return Invalid("rollouts: move ", i, " is out of range");
      }
    }
    return absl::OkStatus();
  }

  absl::Status Check(const v1::LabelledStates& labelled) const override {
    States states;
    KSTEP_RETURN_IF_ERROR(AppendFromProto(labelled.states(), &states));
    if (states.size() < 1 || states.size() > settings_.unit_labels ||
        labelled.optimal().size() != states.rows()) {
      return Invalid("labelled states: lengths disagree");
    }
    for (size_t state = 0; state < states.size(); ++state) {
      const auto label = states.Of(state, labelled.optimal());
      const auto members = std::ranges::count(label, 1);
      if (members == 0 || members + std::ranges::count(label, 0) != label.size()) {
        return Invalid("labelled state ", state, ": its label is empty or malformed");
      }
    }
    return absl::OkStatus();
  }

  std::string Probe() const override {
    Settings small = settings_;
    small.unit_starts = small.unit_labels = small.screen = 4;
    Random random({kInitialWeightsStream});
    const ActorOutput output =
        *LookaheadTask(small, graphs_).Act({}, InitialWeights(shape_, random));
    return ContentHash(output.rollouts.SerializeAsString() +
                       output.candidates.value_or(v1::Candidates()).SerializeAsString());
  }

 private:
  size_t Kept(size_t screened) const {
    return (screened + settings_.screen - 1) / settings_.screen;
  }

  void Draw(const ProblemSource& source, int steps, Random& random, States* states) const {
    const std::shared_ptr<const Problem> problem = source.Draw(random);
    states->Add(*problem, DrawSides(*problem, settings_.states, random), {}, steps);
  }

  void DrawCandidate(Random& random, States* states) const {
    const int steps = random.Below(kShallowShare) == 0 ? 1 + random.Below(label_k_) : label_k_;
    Draw(label_graphs_, steps, random, states);
  }

  // Keeps the moves of the episodes that did better or worse than their group.
  void Report(const Episodes& played, v1::Rollouts::Moves* moves) const {
    constexpr uint32_t kUnsent = ~uint32_t{0};
    States sent;
    std::vector<uint32_t> first_row(played.met.states.size(), kUnsent);
    for (size_t first = 0; first < played.episodes.size(); first += settings_.group) {
      const auto group = std::span(played.episodes).subspan(first, settings_.group);
      double baseline = 0;
      for (const Episode& episode : group) baseline += episode.result / group.size();
      for (const Episode& episode : group) {
        if (std::abs(episode.result - baseline) < kEqualReturns) continue;
        for (const auto [state, row] : episode.moves) {
          if (first_row[state] == kUnsent) {
            first_row[state] = sent.rows();
            sent.Add(played.met.states, state);
          }
          moves->add_rows(first_row[state] + row);
          moves->add_probabilities(played.met.states.Of(state, played.met.probabilities)[row]);
          moves->add_advantages(settings_.reward_scale * (episode.result - baseline));
        }
      }
    }
    ToProto(sent, moves->mutable_states());
    moves->set_episodes(played.episodes.size());
  }

  // Adds states that have been scored already, where the limits on labels allow them.
  void Reuse(const ScoredStates& pool, const Episodes& played, size_t wanted, Random& random,
             ScoredStates* proposed) const {
    if (settings_.label_nodes > 0 || settings_.label_budget > 0) return;
    std::vector<uint32_t> later;
    for (size_t state = 0; state < played.met.states.size(); ++state) {
      const uint32_t steps = played.met.states.steps_left[state];
      if (steps < settings_.k && steps <= label_k_) later.push_back(state);
    }
    random.Shuffle(later);
    later.resize(std::min(later.size(), wanted / kMidEpisodeShare));
    for (const uint32_t state : later) proposed->Add(played.met, state);
    const size_t room = wanted - later.size() - wanted / kShallowShare;
    for (size_t state = 0; label_k_ == settings_.k && state < std::min(room, pool.states.size());
         ++state) {
      proposed->Add(pool, state);
    }
  }

  void Propose(const ScoredStates& pool, const Episodes& played, std::span<const float> weights,
               Random& random, v1::Candidates* candidates) const {
    const size_t wanted = size_t{1} * settings_.unit_labels * settings_.screen;
    ScoredStates reused, proposed;
    Reuse(pool, played, wanted, random, &reused);
    States& states = proposed.states;
    while (states.size() + reused.states.size() < wanted && SizeOf(states) < kUnitSize) {
      if (settings_.label_budget > 0) {
        Random member({kLabelPoolStream, settings_.seed, random.Below(settings_.label_budget)});
        DrawCandidate(member, &states);
      } else {
        DrawCandidate(random, &states);
      }
    }
    proposed.Score(shape_, weights);
    for (size_t state = 0; state < reused.states.size(); ++state) proposed.Add(reused, state);
    ToProto(states, candidates->mutable_states());
    candidates->mutable_probabilities()->Add(proposed.probabilities.begin(),
                                             proposed.probabilities.end());
    candidates->set_keep(Kept(states.size()));
    candidates->set_exactly(settings_.exactly);
    if (settings_.label == LabelRule::kOne) candidates->set_one_member_seed(random.Bits());
  }

  const Settings settings_;
  const Shape shape_;
  const int label_k_;
  const ProblemSource graphs_;
  ProblemSource label_graphs_;
};

}  // namespace

std::unique_ptr<Task> MakeLookaheadTask(const Settings& settings, ProblemSource graphs) {
  return std::make_unique<LookaheadTask>(settings, std::move(graphs));
}

}  // namespace kstep
