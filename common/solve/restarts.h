// Local searches that climb from random cuts, again and again. A step is a flip or a restart.
#pragma once

#include <functional>
#include <vector>

#include "common/graph/random.h"
#include "common/solve/answer.h"
#include "common/solve/budget.h"

namespace kstep {

// Looks for flips that together improve a cut which no single flip improves. Leaves `flips` empty
// if it finds none, or if the budget runs out.
using Escape =
    std::function<void(const Cut& cut, const Budget& budget, std::vector<Vertex>& flips)>;

// The best set of at most k flips, by exact search. For one thread.
Escape ExactEscape(int k);

// Takes the best single flip while one gains, and then asks `escape`, if there is one. The first
// climb starts from `best`.
void SearchWithRestarts(const Graph& graph, const Escape& escape, Budget& budget, Random& random,
                        const OnBetter& on_better, Answer& best);

}  // namespace kstep
