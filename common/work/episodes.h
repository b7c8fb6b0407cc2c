// Rolls the lookahead policy out: the experience of RL.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/random.h"
#include "common/work/scored_states.h"

namespace kstep {

struct Episode {
  struct Move {
    uint32_t state;  // In Episodes::met.
    uint32_t row;    // Counted from that state's first row.
  };
  std::vector<Move> moves;
  // The best improvement on the way, or with `exactly` the last, in typical weights.
  double result = 0;
};

struct Episodes {
  ScoredStates met;                 // The starts, then each other state, once for each way to it.
  std::vector<Episode::Move> ways;  // For each of those others, the move that leads to it.
  std::vector<Episode> episodes;    // `group` for each start, in the order of the starts.
};

// An episode makes as many distinct flips as its start has steps left, which is the same for all.
absl::StatusOr<Episodes> Play(const Policy& policy, States starts, int group, bool exactly,
                              Random& random);

}  // namespace kstep
