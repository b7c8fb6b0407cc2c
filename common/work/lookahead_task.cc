#include "common/work/lookahead_task.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/status.h"
#include "common/policy/lookahead.h"
#include "common/wire/graph_hash.h"
#include "common/wire/states.h"
#include "common/work/episodes.h"

namespace kstep {
namespace {

// A unit stops drawing states at this many rows and edges, so that large graphs fit in a message.
constexpr size_t kUnitSize = 2'000'000;
// One candidate in this many comes from the middle of an episode.
constexpr int kMidEpisodeShare = 8;
// One fresh candidate in this many has fewer steps left, so that every smaller k is learned too.
constexpr int kShallowShare = 8;
// Returns closer than this, in typical weights, differ only by rounding.
constexpr double kEqualReturns = 1e-9;

size_t SizeOf(const States& states) { return states.rows() + states.neighbors.size(); }

class LookaheadTask : public Task {
 public:
  LookaheadTask(const Settings& settings, GraphSource graphs)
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

  absl::StatusOr<Acted> Act(UnitId unit, std::span<const float> weights) const override {
    Random random({kTrainingStream, settings_.seed, static_cast<uint64_t>(unit.update),
                   static_cast<uint64_t>(unit.index)});
    States starts;
    const size_t most = kUnitSize / (settings_.group * settings_.k);
    while (starts.size() < settings_.unit_starts && SizeOf(starts) < most) {
      Draw(graphs_, settings_.k, random, &starts);
    }
    const Episodes played =
        Play(shape_, weights, std::move(starts), settings_.group, settings_.exactly, random);
    Acted acted;
    if (settings_.reinforces()) Report(played, acted.rollouts.mutable_moves());
    if (settings_.imitates()) Propose(played, weights, random, &acted.candidates.emplace());
    return acted;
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
    const Acted acted = *LookaheadTask(small, graphs_).Act({}, InitialWeights(shape_, random));
    return ContentHash(acted.rollouts.SerializeAsString() +
                       acted.candidates.value_or(v1::Candidates()).SerializeAsString());
  }

 private:
  void Draw(const GraphSource& source, int steps, Random& random, States* states) const {
    const std::shared_ptr<const Graph> graph = source.Draw(random);
    states->Add(*graph, DrawSides(*graph, settings_.states, random), {}, steps);
  }

  void DrawCandidate(Random& random, States* states) const {
    const int steps = random.Below(kShallowShare) == 0 ? 1 + random.Below(label_k_) : label_k_;
    Draw(label_graphs_, steps, random, states);
  }

  // Keeps the moves of the episodes that did better or worse than their group.
  void Report(const Episodes& played, v1::Rollouts::Moves* moves) const {
    constexpr uint32_t kUnsent = ~uint32_t{0};
    States sent;
    std::vector<uint32_t> first_row(played.states.size(), kUnsent);
    for (size_t first = 0; first < played.episodes.size(); first += settings_.group) {
      const auto group = std::span(played.episodes).subspan(first, settings_.group);
      double baseline = 0;
      for (const Episode& episode : group) baseline += episode.result / group.size();
      for (const Episode& episode : group) {
        if (std::abs(episode.result - baseline) < kEqualReturns) continue;
        for (const auto [state, row] : episode.moves) {
          if (first_row[state] == kUnsent) {
            first_row[state] = sent.rows();
            sent.Add(played.states, state);
          }
          moves->add_rows(first_row[state] + row);
          moves->add_probabilities(played.states.Of(state, played.probabilities)[row]);
          moves->add_advantages(settings_.reward_scale * (episode.result - baseline));
        }
      }
    }
    ToProto(sent, moves->mutable_states());
    moves->set_episodes(played.episodes.size());
    moves->set_scored(played.states.size());
  }

  // Up to `wanted` of the states that the episodes met, and that may be labelled.
  std::vector<uint32_t> Reusable(const Episodes& played, size_t wanted, Random& random) const {
    if (settings_.label_nodes > 0 || settings_.label_budget > 0) return {};
    const size_t starts = played.episodes.size() / settings_.group;
    std::vector<uint32_t> chosen;
    for (size_t state = starts; state < played.states.size(); ++state) {
      if (played.states.steps_left[state] <= label_k_) chosen.push_back(state);
    }
    random.Shuffle(chosen);
    chosen.resize(std::min(chosen.size(), wanted / kMidEpisodeShare));
    for (size_t state = 0; label_k_ == settings_.k && state < starts; ++state) {
      if (chosen.size() < wanted / 2) chosen.push_back(state);
    }
    return chosen;
  }

  void Propose(const Episodes& played, std::span<const float> weights, Random& random,
               v1::Candidates* candidates) const {
    const size_t wanted = size_t{1} * settings_.unit_labels * settings_.screen;
    const std::vector<uint32_t> reused = Reusable(played, wanted, random);
    States states;
    while (states.size() + reused.size() < wanted && SizeOf(states) < kUnitSize) {
      if (settings_.label_budget > 0) {
        Random member({kLabelPoolStream, settings_.seed, random.Below(settings_.label_budget)});
        DrawCandidate(member, &states);
      } else {
        DrawCandidate(random, &states);
      }
    }
    std::vector<float> probabilities = ScoreRows(shape_, weights, states);
    Softmax(states, probabilities);
    for (const uint32_t state : reused) {
      states.Add(played.states, state);
      std::ranges::copy(played.states.Of(state, played.probabilities),
                        std::back_inserter(probabilities));
    }
    ToProto(states, candidates->mutable_states());
    candidates->mutable_probabilities()->Add(probabilities.begin(), probabilities.end());
    candidates->set_keep((states.size() + settings_.screen - 1) / settings_.screen);
    candidates->set_exactly(settings_.exactly);
    if (settings_.label == LabelRule::kOne) candidates->set_one_member_seed(random.Bits());
  }

  const Settings settings_;
  const Shape shape_;
  const int label_k_;
  const GraphSource graphs_;
  GraphSource label_graphs_;
};

}  // namespace

std::unique_ptr<Task> MakeLookaheadTask(const Settings& settings, GraphSource graphs) {
  return std::make_unique<LookaheadTask>(settings, std::move(graphs));
}

}  // namespace kstep
