// Chooses how to search from the problem's size and shape, and from nothing else.
#pragma once

#include "absl/status/status.h"
#include "common/search/branch_and_bound.h"
#include "common/search/dense.h"
#include "common/search/problem.h"
#include "common/search/shortlist.h"

namespace kstep::search {

class Planner {
 public:
  explicit Planner(bool splits_hubs = true) : splits_hubs_(splits_hubs) {}

  // If no set is worth `least`, answer->best is below it and the rest of the answer means nothing.
  absl::Status Solve(const Problem& problem, Goal goal, Value least, const StopCheck& stop,
                     Answer* answer);

 private:
  // Leaves the answer in listed_, with the vertices numbered as the shortlist has them.
  absl::Status SolveListed(const Problem& whole, Goal goal, Value least, Value usual_gain,
                           const StopCheck& stop);

  bool splits_hubs_;
  Shortlist shortlist_;
  DenseKernel dense_;
  BranchAndBound branching_;
  Answer listed_;
};

}  // namespace kstep::search
