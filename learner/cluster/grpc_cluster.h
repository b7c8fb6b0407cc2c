// The cluster whose workers join over gRPC, and its flags.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/process/child.h"
#include "common/process/command_line.h"
#include "common/rpc/address.h"
#include "common/rpc/security.h"
#include "learner/cluster/cluster.h"

namespace kstep {

struct ClusterOptions {
  int actors = 0;   // To start as child processes, with an oracle if labels are needed.
  int threads = 1;  // The learner's own, for gradients.
  // Where workers started by hand find the learner. Without it, a free loopback port is taken.
  std::optional<Address> listen;
  bool allow_mixed = false;
  Security security;
  ChildCommand for_actors;  // More flags and environment for those that it starts.
};

// --actors, --listen and --allow_mixed, then the token and TLS, then Prometheus.
std::vector<FlagGroup> ClusterFlags();
absl::StatusOr<ClusterOptions> ClusterOptionsFromFlags();

// Listens and starts the children, and does not wait for them. `task` must outlive the cluster.
// `graphs` are encoded, and are those whose hashes `job` lists.
absl::StatusOr<std::unique_ptr<Cluster>> StartCluster(const ClusterOptions& options,
                                                      const Task& task, const BatchShape& shape,
                                                      const v1::Job& job,
                                                      const std::vector<std::string>& graphs);

}  // namespace kstep
