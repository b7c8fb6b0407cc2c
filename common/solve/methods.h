// Runs the chosen method on one graph, on several threads.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/policy/lookahead.h"
#include "common/solve/budget.h"
#include "common/solve/local_search.h"
#include "common/solve/scored_cut.h"
#include "common/solve/solve.h"

namespace kstep {

// Whether the method comes with reduction and merging. The others are plain baselines.
inline bool Reduces(Method method) {
  return method != Method::kGreedy && method != Method::kLookahead && method != Method::kPolicy;
}

// The options' method, with its trained network if it has one.
class Searches {
 public:
  // The options must outlive the result.
  static absl::StatusOr<Searches> Create(const Problem& problem, const SolveOptions& options);

  // How many threads search, each with all the steps. With a budget in steps, no machine changes
  // it.
  int count() const { return count_; }

  // Improves `best`, and adds the steps of all the searches to `steps`. `round` tells apart calls
  // that should not repeat one another. The listener is called from any thread.
  absl::Status Run(const Graph& graph, uint64_t round, const Budget& budget,
                   const Listener& listener, ScoredCut& best, int64_t& steps);

  // The options' method, or kWalk if that has taken most of kAuto's steps so far.
  Method method() const;

 private:
  Searches(const Problem& problem, const SolveOptions& options);

  const SolveOptions& options_;
  double tolerance_;
  int count_;
  int separate_count_ = count_;  // Where threads cannot share a search, and so its memory.
  int64_t walk_lead_ = 0;        // The walk's steps, less the others.
  SolverPolicies policies_;
  LookaheadPolicy lookahead_;
};

}  // namespace kstep
