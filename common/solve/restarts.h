// Local searches that climb from random cuts, again and again. A step is a flip or a restart.
#pragma once

#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "common/graph/problem.h"
#include "common/graph/random.h"
#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"

namespace kstep {

// Looks for flips that together improve a cut which no single flip improves. Leaves `flips` empty
// if it finds none, or if the budget runs out.
using Escape =
    std::function<absl::Status(const Cut& cut, const Budget& budget, std::vector<Vertex>& flips)>;

// The best set of at most k flips, by exact search. The problem's graph is the cut's, but for
// a factor, and the problem must outlive the result.
Escape ExactEscape(const Problem& problem, int k);

// Takes the best single flip while one gains, and then asks `escape`, if there is one. The first
// climb starts from `best`. Gains within `tolerance` are taken as equal.
absl::Status SearchWithRestarts(const Graph& graph, double tolerance, const Escape& escape,
                                Budget& budget, Random& random, const Listener& listener,
                                ScoredCut& best);

}  // namespace kstep
