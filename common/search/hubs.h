// A hub is linked to so many vertices that branch and bound would meet it again under each of them,
// with bounds that count it twice. Deciding first which hubs flip leaves problems without them.
#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "common/search/problem.h"

namespace kstep::search {

// Most graphs have none. Of many, it gives the few largest.
std::vector<Vertex> FindHubs(const Problem& problem);

// As Planner::Solve.
absl::Status SolveAroundHubs(const Problem& problem, std::span<const Vertex> hubs, Goal goal,
                             Value least, const StopCheck& stop, Answer* answer);

}  // namespace kstep::search
