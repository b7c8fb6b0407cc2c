// A hub is linked to so many vertices that branch and bound would meet it again under each of them,
// with bounds that count it twice. Deciding first which hubs flip leaves problems without them.
#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "common/search/subproblem.h"

namespace kstep::search {

// Most graphs have none. Of many, it gives the few largest.
std::vector<Vertex> FindHubs(std::span<const uint32_t> offsets);

// As Planner::Solve.
template <typename Value>
absl::Status SolveAroundHubs(const Subproblem<Value>& problem, std::span<const Vertex> hubs,
                             Goal goal, Value least, const StopCheck& stop,
                             BestSets<Value>* answer);

}  // namespace kstep::search
