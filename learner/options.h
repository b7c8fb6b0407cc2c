// The learner's flags.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/module/host.h"
#include "common/process/command_line.h"
#include "learner/cluster/grpc_cluster.h"
#include "learner/run_options.h"

namespace kstep {

struct LearnerFlags {
  RunOptions run;
  ClusterOptions cluster;
  Device device = Device::kCpu;
  // If not empty, this is a gradient worker, and `run` has only its threads and module.
  std::string join;
};

Usage LearnerUsage();

absl::StatusOr<LearnerFlags> LearnerFlagsFrom(const std::vector<std::string>& arguments);

}  // namespace kstep
