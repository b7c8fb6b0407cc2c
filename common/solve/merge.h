// Making one better cut out of several good ones.
//
// Contract every edge that is cut in all of the parents or in none. The pieces so made are the
// vertices of a much smaller graph, whose cuts include every parent and every mix of them. That
// graph is reduced, annealed and merged in its turn.
#pragma once

#include <span>

#include "common/graph/random.h"
#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"
#include "common/sweep/replicas.h"

namespace kstep {

// What one mix costs, in passes over the graph.
inline constexpr double kMixPasses = 30;

// Makes `best` at least as good as every replica. Then mixes the replicas into it, a few at a time
// and the best first, until `mixes` mixes have gained nothing or time is up. It takes none of the
// budget's steps.
void Merge(const Graph& graph, const Population& population, int mixes, const Budget& budget,
           Random& random, ScoredCut& best);

// The same for at most kReplicas other cuts, until a mix gains nothing.
void Merge(const Graph& graph, std::span<const ScoredCut> others, const Budget& budget,
           Random& random, ScoredCut& best);

}  // namespace kstep
