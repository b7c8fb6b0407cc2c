#include "learner/options.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "absl/flags/flag.h"
#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/flags/reading.h"
#include "nlohmann/json.hpp"

#define KSTEP_DEFINING_FLAGS
#define KSTEP_SETTING(group, type, name, value, lowest, highest, help) \
  ABSL_FLAG(decltype(kstep::Settings::name), name, kstep::Settings().name, help);
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
#undef KSTEP_DEFINING_FLAGS

ABSL_FLAG(
    std::string, run_dir, "",
    "The run's folder; the same command resumes it, as does this flag alone. Without it, a new "
    "folder under runs/");
ABSL_FLAG(int64_t, updates, kstep::Settings().schedule_updates,
          "Stop after this many updates; by default, at the end of --schedule_updates. A larger "
          "number continues a finished run");
ABSL_FLAG(double, stop_at_accuracy, 0,
          "Stop at the first model that is surely this accurate, such as 0.99, on random states "
          "and on local optima; 0 means no such stop");
ABSL_FLAG(std::vector<std::string>, graphs, {},
          "Problem files or folders to train on, with commas or spaces between them");
ABSL_FLAG(std::string, init_model, "",
          "A model to fine-tune: its file, a checkpoint or a run's folder");
ABSL_FLAG(kstep::Device, device, kstep::Device::kCpu,
          "Where gradients are taken, and where --network runs: cpu or cuda");
ABSL_FLAG(std::string, network, "", kstep::kNetworkHelp);
ABSL_FLAG(bool, json_progress, false,
          "Print only progress on standard output, as {\"kstep_progress\": [update, last, text]}");
ABSL_FLAG(int, threads, 0, "Threads for gradients and evaluation. 0 means one for each core");
ABSL_FLAG(std::string, join, "",
          "Work as a gradient worker for the learner at HOST:PORT, and take every setting from it");
ABSL_FLAG(absl::Duration, checkpoint_every, absl::FromChrono(kstep::kCheckpointEvery),
          "The time between checkpoints");

namespace kstep {
namespace {

std::vector<FlagGroup> SettingFlags() {
  std::vector<FlagGroup> groups;
  const auto add = [&](const std::string& title, const char* name) {
    if (groups.empty() || groups.back().title != title) groups.push_back({title});
    groups.back().flags.emplace_back(name);
  };
#define KSTEP_SETTING(group, type, name, ...) add("Settings: " group, #name);
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  return groups;
}

void PrintProgress(int64_t update, int64_t last_update, const std::string& summary) {
  const nlohmann::json line = {{"kstep_progress", {update, last_update, summary}}};
  std::cout << line.dump() << std::endl;
}

absl::StatusOr<RunOptions> RunOptionsFromFlags(const std::vector<std::string>& arguments) {
  const std::vector<std::string> names = RunOptionNames();
  std::set<std::string> typed;
  std::ranges::copy_if(names, std::inserter(typed, typed.end()), FlagWasTyped);
  KSTEP_ASSIGN_OR_RETURN(RunOptions options,
                         ParseRunOptions(FlagTexts(names, FlagWasGiven), typed));
  if (!FlagWasGiven("graphs")) KSTEP_RETURN_IF_ERROR(RefuseArguments(arguments));
  options.graphs = absl::GetFlag(FLAGS_graphs);
  options.graphs.insert(options.graphs.end(), arguments.begin(), arguments.end());
  options.kstep_command = std::filesystem::path(program_invocation_name).replace_filename("kstep");
  if (absl::GetFlag(FLAGS_json_progress)) options.progress = PrintProgress;
  return options;
}

absl::Status RefuseAllButWorkerFlags() {
  const std::set<std::string> used = {
      "join",       "learner_timeout", "threads",         "network",        "device",
      "token_file", "tls_ca",          "tls_server_name", "metrics_listen", "metrics_token_file"};
  for (FlagGroup& group : LearnerUsage().groups) {
    std::erase_if(group.flags, [&](const std::string& flag) { return used.contains(flag); });
    KSTEP_RETURN_IF_ERROR(RefuseUnused(group.flags, "with --join"));
  }
  return absl::OkStatus();
}

}  // namespace

Usage LearnerUsage() {
  std::vector<FlagGroup> groups = {
      {"Most runs need only these",
       {"actors", "run_dir", "stop_at_accuracy", "updates", "k", "nodes", "problem", "graphs",
        "network", "policy"}},
      {"Run", {"init_model", "threads", "device", "checkpoint_every", "json_progress"}},
      {"A gradient worker", {"join", "learner_timeout"}}};
  for (const std::vector<FlagGroup>& more : {ClusterFlags(), SettingFlags(), {ReadingFlags()}}) {
    groups.insert(groups.end(), more.begin(), more.end());
  }
  return {.synopsis = "learner --actors=N [FLAGS]",
          .about =
              "Trains a local-search policy on the rollouts of actors and the labels of oracles.\n"
              "The model depends on the settings alone, and never on the cluster. Some defaults\n"
              "change with --policy, --network and the task: a run's settings.flags has its own.",
          .groups = groups,
          .example = "learner --actors=2 --stop_at_accuracy=0.99 --run_dir=runs/first"};
}

absl::StatusOr<LearnerFlags> LearnerFlagsFrom(const std::vector<std::string>& arguments) {
  LearnerFlags flags = {.device = absl::GetFlag(FLAGS_device), .join = absl::GetFlag(FLAGS_join)};
  if (FlagWasGiven("join")) {
    if (flags.join.empty()) return Invalid("--join needs the learner's HOST:PORT");
    KSTEP_RETURN_IF_ERROR(RefuseArguments(arguments));
    KSTEP_RETURN_IF_ERROR(RefuseAllButWorkerFlags());
  } else {
    KSTEP_RETURN_IF_ERROR(RefuseUnused({"learner_timeout"}, "without --join"));
    KSTEP_ASSIGN_OR_RETURN(flags.run, RunOptionsFromFlags(arguments));
    KSTEP_ASSIGN_OR_RETURN(flags.cluster, ClusterOptionsFromFlags());
  }
  KSTEP_ASSIGN_OR_RETURN(flags.run.threads, ChooseThreads(absl::GetFlag(FLAGS_threads)));
  flags.cluster.threads = flags.run.threads;
  flags.run.module = absl::GetFlag(FLAGS_network);
  flags.run.request.network = ClassOf(flags.run.module);
  // A GPU adds in any order, so no worker could repeat its results.
  flags.run.on_gpu = flags.device == Device::kCuda;
  flags.cluster.allow_mixed |= flags.run.on_gpu;
  return flags;
}

}  // namespace kstep
