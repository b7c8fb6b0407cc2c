// Iterated tabu search. A step is a flip.
#pragma once

#include "common/graph/random.h"
#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"

namespace kstep {

// Takes the best flip, gain or loss, among the vertices not flipped lately, or any flip that makes
// the best cut of the walk. A walk that stalls is followed by one from the best cut, shaken. Gains
// within `tolerance` are taken as equal.
void TabuSearch(const Graph& graph, double tolerance, Budget& budget, Random& random,
                const Listener& listener, ScoredCut& best);

}  // namespace kstep
