// Chooses how to search from the problem's size and shape, and from nothing else.
#pragma once

#include "absl/status/status.h"
#include "common/search/branch_and_bound.h"
#include "common/search/dense.h"
#include "common/search/shortlist.h"
#include "common/search/subproblem.h"

namespace kstep::search {

template <typename Value>
class Planner {
 public:
  explicit Planner(bool splits_hubs = true) : splits_hubs_(splits_hubs) {}

  // If no set is worth `least`, answer->best is below it and the rest of the answer means nothing.
  absl::Status Solve(const Subproblem<Value>& problem, Goal goal, Value least,
                     const StopCheck& stop, BestSets<Value>* answer);

 private:
  // Whether `vertices` of the problem's vertices need no bounds, where those would cost `work`.
  static bool IsSmall(const Subproblem<Value>& problem, Vertex vertices, double work);
  void Enumerate(const Subproblem<Value>& problem, BestSets<Value>* answer);

  // Leaves the answer in listed_, with the vertices numbered as the shortlist has them.
  absl::Status SolveListed(const Subproblem<Value>& whole, Goal goal, Value least, Value usual_gain,
                           const StopCheck& stop);

  bool splits_hubs_;
  Shortlist<Value> shortlist_;
  DenseKernel dense_;
  BranchAndBound<Value> branching_;
  BestSets<Value> listed_;
};

}  // namespace kstep::search
