// The search that annealing and the sweep policy share. They differ in their rule alone.
#pragma once

#include "common/solve/rule.h"
#include "common/solve/scored_cut.h"

namespace kstep {

// Runs the rule again and again until the budget is spent, and keeps the best in `best`. The runs
// grow, so that a good cut is at hand early and yet most of the budget goes to the longest.
// With `merge`, replicas are selected during each run and merged after it, and a round ends with
// reheats of the best cut.
void SearchInRounds(const SweepGraph& swept, Rule& rule, bool merge, Budget& budget, Random& random,
                    const Listener& listener, ScoredCut& best);

}  // namespace kstep
