// Iterated tabu search. A step is a flip.
#pragma once

#include "common/graph/random.h"
#include "common/solve/answer.h"
#include "common/solve/budget.h"

namespace kstep {

// Takes the best flip, gain or loss, among the vertices not flipped lately, or any flip that makes
// the best cut of the walk. A walk that stalls is followed by one from the best cut, shaken.
void TabuSearch(const Graph& graph, Budget& budget, Random& random, const OnBetter& on_better,
                Answer& best);

}  // namespace kstep
