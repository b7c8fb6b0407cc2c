// The learner's flags.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/process/command_line.h"
#include "learner/cluster/cluster.h"
#include "learner/network/network.h"
#include "learner/plan.h"

namespace kstep {

struct LearnerOptions {
  Request request;
  std::filesystem::path run_dir;  // Empty for a new folder under runs/.
  std::vector<std::string> graphs;
  std::string init_model;                      // The path of request.init_model.
  std::map<std::string, std::string> reading;  // The flags for reading those that were given.
  Device device = Device::kCpu;
  std::chrono::nanoseconds checkpoint_every{};
  ClusterOptions cluster;
};

Usage LearnerUsage();

absl::StatusOr<LearnerOptions> LearnerOptionsFromFlags(const std::vector<std::string>& arguments);

}  // namespace kstep
