// Making one better cut out of several good ones.
//
// Two neighbours that lie the same way to one another in every parent are tied together. The
// pieces so made are the vertices of a much smaller graph, whose cuts include every parent and
// every mix of them. That graph is reduced, annealed and merged in its turn.
#pragma once

#include "common/graph/random.h"
#include "common/solve/answer.h"
#include "common/solve/budget.h"
#include "common/solve/replicas.h"

namespace kstep {

// Makes `best` at least as good as every replica, and then mixes the best `parents` replicas into
// it, as far as the budget's time allows. It takes none of the budget's steps.
void Merge(const Graph& graph, const Population& population, int parents, const Budget& budget,
           Random& random, Answer& best);

// The same for one other cut.
void Merge(const Graph& graph, const Answer& other, const Budget& budget, Random& random,
           Answer& best);

}  // namespace kstep
