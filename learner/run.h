// A run from its options to its model: new or resumed, in its folder.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "learner/cluster/cluster.h"
#include "learner/run_options.h"

namespace kstep {

// Returns null for our own network on the processor.
using OpenNetworkFor =
    std::function<absl::StatusOr<std::shared_ptr<const Network>>(const Settings&)>;
// The graphs are encoded, and are those whose hashes the job lists.
using StartClusterFor = std::function<absl::StatusOr<std::unique_ptr<Cluster>>(
    const Task&, const BatchShape&, const v1::Job&, const std::vector<std::string>& graphs)>;

// Returns a few lines on how it ended. On a stop it saves a checkpoint, and returns CANCELLED.
absl::StatusOr<std::string> RunLearner(RunOptions options, const OpenNetworkFor& open_network,
                                       const StartClusterFor& start_cluster,
                                       const std::stop_token& stop);

}  // namespace kstep
