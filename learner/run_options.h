// What a user asks of a run, from the command line or from Python.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "learner/plan.h"
#include "learner/progress.h"

namespace kstep {

inline constexpr std::chrono::seconds kCheckpointEvery(10);

struct RunOptions {
  Request request;
  std::filesystem::path run_dir;  // Empty for a new folder under runs/.
  std::vector<std::string> graphs;
  std::string init_model;                      // The path of request.init_model.
  std::map<std::string, std::string> reading;  // The options for reading graphs that were given.
  std::chrono::nanoseconds checkpoint_every = kCheckpointEvery;
  int threads = 1;
  std::string module;   // Where request.network is, as --network names it. Empty if nowhere.
  bool on_gpu = false;  // A resume on another device may round differently.
  Progress::Sink progress;
  std::filesystem::path kstep_command = "kstep";  // For the closing hint.
};

// The settings, the flags for reading files, and the run's own, such as run_dir.
std::vector<std::string> RunOptionNames();

// From the text of those that were given, by name. Those that are `typed` must have an effect.
absl::StatusOr<RunOptions> ParseRunOptions(const std::map<std::string, std::string>& given,
                                           std::set<std::string> typed);

}  // namespace kstep
