// Where a cluster's time goes.
#pragma once

#include <cstdint>

namespace kstep {

// Counts and times are totals since this learner started.
struct ClusterStats {
  int actors = 0;       // Joined now.
  int oracles = 0;      // Joined now.
  int64_t updates = 0;  // Collected.
  int64_t units = 0;
  int64_t repeated_leases = 0;  // Given for a unit that had been leased before.
  // The time spent in Collect, by what was still missing: much of the first calls for more actors,
  // and much of the second for more oracles.
  double rollout_wait_seconds = 0;
  double label_wait_seconds = 0;
  // The time that workers computed for, summed over them.
  double actor_seconds = 0;
  double oracle_seconds = 0;
};

}  // namespace kstep
