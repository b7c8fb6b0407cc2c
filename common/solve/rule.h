// How replicas move, and a run of them that ends in good cuts.
#pragma once

#include <cstdint>

#include "common/graph/random.h"
#include "common/solve/budget.h"
#include "common/solve/replicas.h"

namespace kstep {

// A rule belongs to one graph and one thread.
class Rule {
 public:
  virtual ~Rule() = default;

  // Sets the rule for the sweeps to come: `progress`, from 0 to 1, through a run of about `sweeps`.
  virtual void Prepare(double progress, double sweeps) = 0;

  virtual void Sweep(Replicas& replicas) const = 0;
};

struct RunPlan {
  int64_t sweeps = 0;
  // If finite, the run takes this long, and `sweeps` is only an estimate.
  double seconds = kNoTimeLimit;
  // Now and then, replace the worst replicas by copies of the best.
  bool select = false;
  // A reheat starts every replica from these sides, and the rule part of the way through.
  const Sides* start = nullptr;
  double first_progress = 0;
};

// Each sweep is a step of the budget. If the budget runs out, the run is quenched where it stands.
Population RunReplicas(const SweepGraph& swept, Rule& rule, const RunPlan& plan, Budget& budget,
                       Random& random);

}  // namespace kstep
