#include "common/walk/moves.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

double LoadOf(const WalkGraph& graph, Move::Flip flip) {
  return graph.loads.empty() ? 0 : flip.sign * graph.equality.loads[flip.slot];
}

// What two flips together gain less than the two apart.
double Interference(const WalkGraph& graph, Move::Flip a, Move::Flip b) {
  return a.sign * b.sign * static_cast<double>(graph.Cost(a.slot, b.slot)) +
         LoadOf(graph, a) * LoadOf(graph, b);
}

Move MoveOf(const Walk& walk, std::initializer_list<Move::Flip> flips) {
  const WalkGraph& graph = walk.graph();
  const WalkState& state = walk.state();
  Move move;
  MoveTerms& terms = move.terms;
  for (const Move::Flip flip : flips) {
    const auto [slot, sign] = flip;
    move.gain += sign * state.fields[slot];
    for (const Move::Flip earlier : move.flips()) move.gain -= Interference(graph, earlier, flip);
    move.all_flips[move.size++] = flip;
    const float real_sign = static_cast<float>(sign) * std::abs(state.signs[slot]);
    terms.side += real_sign;
    terms.stay += real_sign * (state.occupancy[slot] - 0.5f);
    terms.trend += real_sign * state.mean_fields[slot];
    if (sign > 0 || slot >= graph.first_free) {
      terms.count += state.counts[slot];
      terms.size += graph.sizes[slot];
    } else if (!graph.permutation) {
      const float conflict = static_cast<float>(graph.bare[slot] - state.fields[slot]) / state.unit;
      terms.regret = real_sign == 0 ? 1 : std::clamp(conflict, 0.f, 1.f);
    }
  }
  const double load = LoadOf(graph, move.all_flips[0]);
  const double penalty = load * (state.excess + load / 2);
  const double softened = load == 0 ? 0 : state.rule.stiffness * penalty + state.price * load;
  terms.gain = static_cast<float>((move.gain - softened) / state.unit);
  move.gain -= penalty;
  return move;
}

}  // namespace

std::vector<Move> AllowedMoves(const Walk& walk) {
  const WalkGraph& graph = walk.graph();
  const WalkState& state = walk.state();
  const auto open = [&](SlotIndex slot) {
    return state.bars[slot] == 0 &&
           (slot >= graph.first_free || state.locks[graph.GroupOf(slot)] == 0);
  };
  std::vector<Move> moves;
  for (SlotIndex slot = 0; slot < graph.slots(); ++slot) {
    if (!open(slot)) continue;
    if (slot >= graph.first_free) {
      moves.push_back(MoveOf(walk, {{slot, static_cast<int>(state.signs[slot])}}));
      continue;
    }
    const uint32_t row = graph.GroupOf(slot);
    const SlotIndex holder = state.holders[row], first = graph.groups[row].first;
    if (!graph.permutation) {
      moves.push_back(MoveOf(walk, {{holder, -1}, {slot, 1}}));
      continue;
    }
    const uint32_t other = state.row_at[slot - first];
    const SlotIndex partner = graph.groups[other].first + holder - first;
    if (row < other && open(partner))
      moves.push_back(
          MoveOf(walk, {{holder, -1}, {state.holders[other], -1}, {slot, 1}, {partner, 1}}));
  }
  return moves;
}

void AddMoves(const Walk& walk, std::span<const Move> moves, int steps, States& states) {
  const WalkGraph& graph = walk.graph();
  const size_t count = moves.size();
  std::vector<double> couplings(count * count);
  double size = 1;
  for (size_t i = 0; i < count; ++i) {
    size += std::abs(moves[i].gain);
    for (size_t j = 0; j < i; ++j) {
      double& coupling = couplings[i * count + j];
      for (const Move::Flip a : moves[i].flips()) {
        for (const Move::Flip b : moves[j].flips()) {
          const bool shared = std::max(a.slot, b.slot) < graph.first_free &&
                              graph.GroupOf(a.slot) == graph.GroupOf(b.slot);
          coupling += shared ? NAN : Interference(graph, a, b) / 2;
        }
      }
      if (!std::isnan(coupling)) size += 2 * std::abs(coupling);
    }
  }
  for (size_t i = 0; i < count; ++i) {
    states.gains.push_back(std::round(moves[i].gain));
    for (size_t j = 0; j < count; ++j) {
      const double coupling = couplings[std::max(i, j) * count + std::min(i, j)];
      if (std::round(coupling) == 0) continue;
      states.neighbors.push_back(j);
      states.couplings.push_back(std::round(std::isnan(coupling) ? size : coupling));
    }
    states.offsets.push_back(states.neighbors.size());
  }
  states.starts.push_back(states.rows());
  states.steps_left.push_back(steps);
  states.scales.push_back({.typical = walk.state().unit});
}

}  // namespace kstep
