// The walk's inner loop. Every processor makes the same moves.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "common/graph/random.h"
#include "common/walk/rule.h"
#include "common/walk/walk_graph.h"

namespace kstep {

inline constexpr float kBarred = -std::numeric_limits<float>::infinity();
// A field counts as at most this many units in its mean.
inline constexpr float kLargestTrend = 3;

// Less than the two costs of any exchange add up to.
inline float UnknownCosts(const WalkGraph& graph) {
  return 2.001f * static_cast<float>(graph.lowest_cost) - 1;
}

// What the moves since the last rule were like.
struct WalkTally {
  int moves = 0;
  int ties = 0;       // Moves that changed nothing.
  double swings = 0;  // The sum of the sizes of the gains of each two moves in a row.
  double counts = 0;  // The sum of the counts of the variables chosen.
  double peak = -std::numeric_limits<double>::infinity();  // The highest value.
};

// Values, gains and fields are on the scale of the WalkGraph.
struct WalkState {
  static constexpr uint32_t kNobody = UINT32_MAX;

  Random random = Random({0});
  float unit = 1;
  WalkRule rule;  // With its sizes multiplied by the unit, and its stiffness as a share.

  // By slot.
  AlignedVector<int32_t> fields;
  AlignedVector<float> on;     // 0 or 1.
  AlignedVector<float> signs;  // −1 for a free variable that is on, 0 for no variable, or else 1.
  AlignedVector<float> bars;   // kBarred for a slot that cannot be chosen, or else 0.
  AlignedVector<float> counts, occupancy, mean_fields;
  AlignedVector<float> leans;
  AlignedVector<float> biases;  // bar + sign · lean − wear · count + hubs · size.
  // The scores, and above them the levels of a tree of upper bounds.
  std::vector<AlignedVector<float>> tree;

  // By group.
  std::vector<SlotIndex> holders;  // The slot that is on.
  std::vector<float> locks;        // kBarred while it may not move, or else 0.
  std::vector<float> leaving;      // With a tree: what its holder adds to each of its scores.

  // For a permutation.
  std::vector<uint32_t> row_at;       // By column.
  std::vector<float> exchange_costs;  // By pair of columns; UnknownCosts until needed.

  // For each move to come, in a ring, a linked list of the slots to release. Groups follow slots.
  std::vector<uint32_t> due, next_due;
  uint32_t noise_window = 0;

  int64_t objective = 0;  // The value without the equality's penalty.
  double excess = 0;      // Σ load · x − capacity.
  double price = 0;
  int64_t ones = 0;  // The variables that are on.
  int64_t moves = 0;
  int64_t last_gain = 0;  // Of the objective.
  WalkTally tally;

  // The best state is `best_on` if that is not empty. If it is, undo the flips of the journal.
  double best = 0;
  int64_t best_move = 0;
  std::vector<SlotIndex> journal;
  Sides best_on;

  double value() const { return static_cast<double>(objective) - excess * excess / 2; }
  Sides BestBySlot() const;
};

// Turns a slot on, in a state that is being set up.
void TurnOn(const WalkGraph& graph, SlotIndex slot, WalkState& state);

// Fades the memories, and brings all that depends on the rule up to date.
void Refresh(const WalkGraph& graph, WalkState& state);

// A step in which every move is barred only lets time pass.
void MakeMoves(const WalkGraph& graph, int count, WalkState& state);

}  // namespace kstep
