// The search that annealing and the sweep policy share. They differ in their rule alone.
#pragma once

#include "common/solve/answer.h"
#include "common/solve/rule.h"

namespace kstep {

// Runs the rule again and again until the budget is spent, and keeps the best in `best`. The runs
// grow, so that a good cut is at hand early and yet most of the budget goes to the longest.
// With `merge`, replicas are selected during each run and merged after it, and a round ends with
// reheats of the best cut.
void SearchInRounds(const Layout& layout, Rule& rule, bool merge, Budget& budget, Random& random,
                    const OnBetter& on_better, Answer& best);

}  // namespace kstep
