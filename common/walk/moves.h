// A walk's moves one by one, as the oracle labels them and imitation scores them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/policy/states.h"
#include "common/walk/walk.h"

namespace kstep {

// The terms of a move's score, in the walk's unit. rule.h says how a rule weighs them.
struct MoveTerms {
  float gain = 0;  // With an equality's penalty as the walk last softened it.
  float count = 0;
  float side = 0;
  float stay = 0;
  float trend = 0;
  float regret = 0;
  float size = 0;

  float Score(const WalkRule& rule) const {
    return gain - rule.wear * count + rule.side * side + rule.stay * stay + rule.trend * trend +
           rule.regret * regret + rule.hubs * size;
  }
};

struct Move {
  struct Flip {
    SlotIndex slot;
    int sign;  // +1 to turn it on.
  };

  std::array<Flip, 4> all_flips = {};
  int size = 0;
  double gain = 0;  // On the layout's scale.
  MoveTerms terms;

  std::span<const Flip> flips() const { return std::span(all_flips).first(size); }
};

// Every move that is not barred.
std::vector<Move> AllowedMoves(const Walk& walk);

// Adds a state whose rows are these moves, so that the oracle's best k flips are the best k moves.
// Moves that share a group are coupled so that no label has both.
void AddMoves(const Walk& walk, std::span<const Move> moves, int steps, States& states);

}  // namespace kstep
