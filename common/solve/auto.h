// Method::kAuto: a race between the sweep and the walk, whose winner gets the rest of the budget.
#pragma once

#include <cstdint>
#include <functional>

#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"

namespace kstep {

struct Contestant {
  // Gets ready, outside its heats, and says whether it had the time. It may be called again.
  std::function<bool(const Budget&)> prepare;
  // Improves the cut until the budget is spent. It may be called again with another.
  std::function<void(Budget&, const Listener&, ScoredCut&)> search;
  int64_t steps = 0;  // That it has taken.
};

// The favourite starts, and keeps the budget unless the challenger beats it in a short heat. In an
// `open` race, or after such an upset, a longer heat follows. The winner of both heats then gets
// the rest, and if there is none they share it. A budget too small for a heat is the favourite's.
void Race(Contestant& favourite, Contestant& challenger, bool open, Budget& budget,
          const Listener& listener, ScoredCut& best);

}  // namespace kstep
