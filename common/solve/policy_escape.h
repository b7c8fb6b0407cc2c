// Leaves local optima by the moves of the trained lookahead network.
#pragma once

#include "common/policy/lookahead.h"
#include "common/solve/restarts.h"

namespace kstep {

// Lets the policy make k flips, and keeps those up to its best point if that gains. On a large
// graph the policy sees one neighbourhood at a time, with the rest frozen, so that a flip costs the
// same however large the graph. For one thread; the problem and the policy must outlive it.
Escape PolicyEscape(const Problem& problem, const LookaheadPolicy& policy, int k);

}  // namespace kstep
