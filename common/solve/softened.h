// Searching a problem whose penalties dwarf its objective, with the softest penalty that holds.
#pragma once

#include <functional>

#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"
#include "common/walk/softening.h"

namespace kstep {

// Improves a cut of that graph until the budget is spent.
using GraphSearch = std::function<void(const Graph&, Budget&, const Listener&, ScoredCut&)>;

// A short search of the graph as it is shows how few violations can be had. The penalty then starts
// just above the least that holds that answer, and doubles whenever a search ends with more
// violations.
void SearchSoftened(const Graph& graph, const PenaltySplit& split, const GraphSearch& search,
                    Budget& budget, const Listener& listener, ScoredCut& best);

}  // namespace kstep
