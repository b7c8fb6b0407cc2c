#include "common/work/reinforcement.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/wire/states.h"
#include "common/work/losses.h"

namespace kstep {
namespace {

// Returns closer than this, in typical weights, differ only by rounding.
constexpr double kEqualReturns = 1e-9;

// `starts` ascend from 0.
template <typename Row>
size_t StateOfRow(const std::vector<Row>& starts, uint64_t row) {
  return std::ranges::upper_bound(starts, row) - starts.begin() - 1;
}

std::vector<double> Advantages(std::span<const Episode> episodes, int group) {
  std::vector<double> advantages;
  for (size_t first = 0; first < episodes.size(); first += group) {
    double baseline = 0;
    for (const Episode& episode : episodes.subspan(first, group))
      baseline += episode.result / group;
    for (const Episode& episode : episodes.subspan(first, group)) {
      const double lead = episode.result - baseline;
      advantages.push_back(std::abs(lead) < kEqualReturns ? 0 : lead);
    }
  }
  return advantages;
}

}  // namespace

v1::Rollouts::Moves MovesOf(const Episodes& played, int group, double reward_scale) {
  const States& met = played.met.states;
  const std::vector<double> advantages = Advantages(played.episodes, group);
  std::vector<bool> sent(met.size());
  for (size_t i = 0; i < advantages.size(); ++i) {
    for (const Episode::Move move : played.episodes[i].moves) {
      if (advantages[i] != 0) sent[move.state] = true;
    }
  }
  v1::Rollouts::Moves moves;
  States starts;
  std::vector<uint32_t> first_row(met.size());
  const size_t first_later = met.size() - played.ways.size();
  for (size_t state = 0, rows = 0; state < met.size(); ++state) {
    if (!sent[state]) continue;
    first_row[state] = std::exchange(rows, rows + met.rows(state));
    if (state < first_later) {
      starts.Add(met, state);
    } else {
      const Episode::Move way = played.ways[state - first_later];
      moves.add_flips(first_row[way.state] + way.row);
    }
  }
  ToProto(starts, moves.mutable_states());
  for (size_t i = 0; i < advantages.size(); ++i) {
    if (advantages[i] == 0) continue;
    for (const auto [state, row] : played.episodes[i].moves) {
      moves.add_rows(first_row[state] + row);
      moves.add_probabilities(met.Of(state, played.met.probabilities)[row]);
      moves.add_advantages(reward_scale * advantages[i]);
    }
  }
  moves.set_episodes(played.episodes.size());
  return moves;
}

absl::Status CheckMoves(const v1::Rollouts::Moves& moves, int64_t most_episodes, int most_flips) {
  const v1::States& states = moves.states();
  KSTEP_RETURN_IF_ERROR(Check(states));
  if (moves.probabilities_size() != moves.rows_size() ||
      moves.advantages_size() != moves.rows_size() || moves.episodes() > most_episodes ||
      moves.rows_size() > int64_t{moves.episodes()} * most_flips ||
      states.sizes_size() + moves.flips_size() > moves.rows_size()) {
    return Invalid("rollouts: lengths disagree");
  }
  std::vector<uint64_t> starts = {0};
  std::vector<uint32_t> steps(states.steps_left().begin(), states.steps_left().end());
  for (const uint32_t size : states.sizes()) starts.push_back(starts.back() + size);
  for (const uint32_t row : moves.flips()) {
    const size_t from = StateOfRow(starts, row);
    if (from == steps.size() || steps[from] == 1) return Invalid("rollouts: a flip leads nowhere");
    starts.push_back(starts.back() + starts[from + 1] - starts[from] - 1);
    steps.push_back(steps[from] - 1);
  }
  for (int i = 0; i < moves.rows_size(); ++i) {
    if (moves.rows(i) >= starts.back() || !std::isfinite(moves.advantages(i)) ||
        !(moves.probabilities(i) > 0 && moves.probabilities(i) <= 1)) {
      return Invalid("rollouts: move ", i, " is out of range");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ShardGradient> ReinforcementGradient(const Policy& policy,
                                                        const v1::Shard& shard, double clip) {
  States states;
  std::vector<std::vector<PlayedMove>> played;  // For each state.
  uint32_t episodes = 0;
  for (const v1::Rollouts& rollouts : shard.rollouts()) {
    const v1::Rollouts::Moves& moves = rollouts.moves();
    const uint32_t first_row = states.rows();
    const auto locate = [&](uint32_t row) {
      const size_t state = StateOfRow(states.starts, first_row + row);
      return std::pair(state, first_row + row - states.starts[state]);
    };
    AppendFromProto(moves.states(), &states);
    for (const uint32_t flip : moves.flips()) {
      const auto [state, row] = locate(flip);
      states.AddAfterFlip(states, state, row);
    }
    played.resize(states.size());
    for (int i = 0; i < moves.rows_size(); ++i) {
      const auto [state, row] = locate(moves.rows(i));
      played[state].push_back({row, moves.probabilities(i), moves.advantages(i)});
    }
    episodes += moves.episodes();
  }
  KSTEP_ASSIGN_OR_RETURN(v1::ShardGradient result,
                         policy.Differentiate(states, [&](size_t state, std::span<float> scores) {
                           return ReinforcementLoss(played[state], clip, scores);
                         }));
  result.set_terms(episodes);
  return result;
}

}  // namespace kstep
