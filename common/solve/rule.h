// How replicas move, and a run of them that ends in good cuts.
#pragma once

#include <cstdint>

#include "common/graph/random.h"
#include "common/solve/budget.h"
#include "common/sweep/replicas.h"

namespace kstep {

// A rule belongs to one graph and one thread.
class Rule {
 public:
  virtual ~Rule() = default;

  // The rule at `progress`, from 0 to 1, through a run of about `sweeps`. It holds until the next
  // call.
  virtual Stage At(double progress, double sweeps) = 0;
};

struct RunPlan {
  int64_t sweeps = 0;
  // If finite, the run takes this long, and `sweeps` is only an estimate.
  double seconds = kNoTimeLimit;
  // Now and then, replace the worst replicas by copies of the best.
  bool select = false;
  // A reheat starts from these sides, a bit for each replica, and part of the way through the rule.
  std::span<const uint32_t> start;
  double first_progress = 0;
  int threads = 1;  // For a kernel that can share its sweeps.
};

// Each sweep is a step of the budget. If the budget runs out, the run is quenched where it stands.
Population RunReplicas(const SweepGraph& swept, Rule& rule, const RunPlan& plan, Budget& budget,
                       Random& random);

}  // namespace kstep
