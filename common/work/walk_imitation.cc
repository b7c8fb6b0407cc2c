#include "common/work/walk_imitation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/base/status.h"
#include "common/walk/moves.h"
#include "common/walk/policy.h"
#include "common/wire/states.h"
#include "common/work/imitation.h"
#include "common/work/losses.h"
#include "common/work/zero_gradient.h"

namespace kstep {
namespace {

constexpr size_t kMovesInState = 24;
constexpr float kLargestTerm = 1e4f;  // In units. It keeps gradients finite.

// A state's inputs are the network's, and then the terms of each move.
using PackedTerms = std::array<float, sizeof(MoveTerms) / sizeof(float)>;
constexpr int kTerms = std::tuple_size_v<PackedTerms>;

// The policy on one state. Gumbel noise makes its choice a softmax of score / noise.
class ScoredMoves {
 public:
  ScoredMoves(std::span<const float> weights, const v1::Inputs& inputs)
      : pass_(weights, NetworkInputs(inputs)) {
    for (int at = WalkShape::kInputs; at < inputs.values_size(); at += kTerms) {
      PackedTerms packed;
      std::copy_n(&inputs.values()[at], kTerms, packed.begin());
      terms_.push_back(std::bit_cast<MoveTerms>(packed));
    }
  }

  std::vector<float> Logits() const {
    std::vector<float> logits;
    for (const MoveTerms& terms : terms_)
      logits.push_back(terms.Score(pass_.rule()) / pass_.rule().noise);
    return logits;
  }

  void AddGradient(std::span<const float> by_logits, std::span<float> gradient) const {
    const WalkRule& rule = pass_.rule();
    WalkRule by_rule = {.fade = 0, .stiffness = 0};
    for (size_t i = 0; i < terms_.size(); ++i) {
      const MoveTerms& terms = terms_[i];
      const float by_score = by_logits[i] / rule.noise;
      by_rule.noise -= by_score * terms.Score(rule) / rule.noise;
      by_rule.wear -= by_score * terms.count;
      by_rule.side += by_score * terms.side;
      by_rule.stay += by_score * terms.stay;
      by_rule.trend += by_score * terms.trend;
      by_rule.hubs += by_score * terms.size;
      by_rule.regret += by_score * terms.regret;
    }
    pass_.AddGradient(by_rule, gradient);
  }

 private:
  static WalkInputs NetworkInputs(const v1::Inputs& inputs) {
    WalkInputs first;
    std::copy_n(inputs.values().begin(), first.size(), first.begin());
    return first;
  }

  WalkPass pass_;
  std::vector<MoveTerms> terms_;
};

}  // namespace

void WalkCandidates::Collect(Walk walk, std::span<const float> weights, double spans, int count) {
  const int64_t first = walk.state().moves, length = std::llround(spans * walk.graph().span);
  const Steering policy = WalkPolicy(weights);
  int noted = 0;
  const auto noting = [&](const Walk& now, float progress, int64_t) {
    if ((now.state().moves - first) * count >= noted * length) {
      Note(now, weights, progress, length);
      ++noted;
    }
    return policy(now, progress, length);
  };
  walk.Run(noting, length, [&](int) { return noted < count; });
}

void WalkCandidates::Note(const Walk& walk, std::span<const float> weights, float progress,
                          int64_t length) {
  const WalkInputs seen = InputsOf(walk, progress, length);
  const WalkRule rule = WalkPass(weights, seen).rule();
  std::vector<Move> moves = AllowedMoves(walk);
  std::ranges::stable_sort(moves, std::greater(),
                           [&](const Move& move) { return move.terms.Score(rule); });
  // Every unit sends a state, so one with no move gets a move that does nothing.
  moves.resize(std::clamp<size_t>(moves.size(), 1, kMovesInState));
  AddMoves(walk, moves, std::min<int>(k_, moves.size()), states_);

  v1::Inputs& inputs = *candidates_.add_inputs();
  inputs.mutable_values()->Add(seen.begin(), seen.end());
  const float reference = moves[0].terms.gain;
  for (Move& move : moves) {
    move.terms.gain -= reference;
    for (const float term : std::bit_cast<PackedTerms>(move.terms))
      inputs.add_values(std::clamp(term, -kLargestTerm, kLargestTerm));
  }
  // Nothing is screened out: the hardest states would teach the policy only to add noise.
  for (size_t i = 0; i < moves.size(); ++i) candidates_.add_probabilities(0);
}

v1::Candidates WalkCandidates::Propose(int keep) {
  ToProto(states_, candidates_.mutable_states());
  candidates_.set_keep(std::min<size_t>(keep, states_.size()));
  candidates_.set_exactly(true);
  return candidates_;
}

absl::Status CheckWalkLabels(const v1::LabelledStates& labelled, int most_states) {
  KSTEP_RETURN_IF_ERROR(CheckLabels(labelled, most_states));
  const auto fits = [](uint32_t moves, const v1::Inputs& inputs) {
    return inputs.values_size() == WalkShape::kInputs + int64_t{kTerms} * moves &&
           std::ranges::all_of(inputs.values(),
                               [](float x) { return std::abs(x) <= kLargestTerm; });
  };
  if (std::ranges::equal(labelled.states().sizes(), labelled.inputs(), fits))
    return absl::OkStatus();
  return Invalid("labelled states: the inputs do not fit the states");
}

v1::ShardGradient WalkImitationGradient(const v1::Shard& shard, std::span<const float> weights) {
  v1::ShardGradient result;
  const std::span<float> gradient = ZeroGradient(weights.size(), &result);
  for (const v1::LabelledStates& labelled : shard.labelled()) {
    const std::vector<uint8_t> optimal(labelled.optimal().begin(), labelled.optimal().end());
    size_t first = 0;
    for (const v1::Inputs& inputs : labelled.inputs()) {
      const ScoredMoves moves(weights, inputs);
      std::vector<float> logits = moves.Logits();
      result.set_loss(result.loss() +
                      ImitationLoss(std::span(optimal).subspan(first, logits.size()), logits));
      moves.AddGradient(logits, gradient);
      first += logits.size();
    }
    result.set_terms(result.terms() + labelled.inputs_size());
    result.set_screened(result.screened() + labelled.screened());
  }
  result.set_states(result.terms());
  return result;
}

}  // namespace kstep
