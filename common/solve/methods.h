// Runs the chosen method on one graph, on several threads.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/policy/lookahead.h"
#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"
#include "common/solve/solve.h"
#include "common/solve/sweep_policy.h"

namespace kstep {

inline bool Sweeps(Method method) { return method == Method::kSweep || method == Method::kAnneal; }

// The options' method, with its trained network if it has one.
class Searches {
 public:
  // The options must outlive the result.
  static absl::StatusOr<Searches> Create(const Problem& problem, const SolveOptions& options);

  // How many independent searches there are. With a budget in steps, no machine changes it.
  int count() const { return count_; }

  // Improves `best`, and adds the steps of all the searches to `steps`. `round` tells apart calls
  // that should not repeat one another. The listener is called from any thread.
  absl::Status Run(const Graph& graph, uint64_t round, const Budget& budget,
                   const Listener& listener, ScoredCut& best, int64_t& steps) const;

 private:
  Searches(const Problem& problem, const SolveOptions& options);

  const SolveOptions& options_;
  double tolerance_;
  int count_;
  SweepPolicy::Weights sweep_;
  LookaheadPolicy lookahead_;
};

}  // namespace kstep
