// Where a cluster's time goes.
#pragma once

#include <cstdint>
#include <string>

namespace kstep {

// Of one kind of worker.
struct RoleStats {
  int joined = 0;
  int threads = 0;
  double seconds = 0;       // That they computed for, summed over them.
  double wait_seconds = 0;  // That the training loop waited, with their part the first one missing.
};

// Counts and times are totals since this learner started.
struct ClusterStats {
  RoleStats actors;
  RoleStats oracles;
  RoleStats gradients;  // The learner's own threads count, but not as joined.
  int64_t updates = 0;
  int64_t units = 0;
  int64_t repeated_leases = 0;  // Given for a unit or a shard that had been leased before.
  int shared_cores = 0;  // This machine's, if the learner started every worker itself. Otherwise 0.
};

// One sentence on what kept training from going faster, in the `seconds` between the two. Of those,
// the training loop waited `evaluation_seconds` for evaluations.
std::string DescribeLimit(const ClusterStats& before, const ClusterStats& after, double seconds,
                          double evaluation_seconds);

}  // namespace kstep
