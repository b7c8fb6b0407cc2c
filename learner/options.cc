#include "learner/options.h"

#include "absl/flags/flag.h"
#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/flags/reading.h"

#define KSTEP_SETTING(group, type, name, value, lowest, highest, help) \
  ABSL_FLAG(decltype(kstep::Settings::name), name, kstep::Settings().name, help);
#include "common/settings/settings.inc"
#undef KSTEP_SETTING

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
ABSL_FLAG(kstep::Device, device, kstep::Device::kCpu, "Where gradients are taken: cpu or cuda");
ABSL_FLAG(absl::Duration, checkpoint_every, absl::Seconds(10), "The time between checkpoints");

namespace kstep {
namespace {

constexpr double kHighestTarget = 0.9999;
constexpr int64_t kMostUpdates = 1'000'000'000'000;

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

SettingsText ChosenSettings() {
  SettingsText chosen;
#define KSTEP_SETTING(group, type, name, ...) \
  if (FlagWasGiven(#name)) chosen[#name] = absl::UnparseFlag(absl::GetFlag(FLAGS_##name));
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  return chosen;
}

absl::StatusOr<Request> RequestFromFlags() {
  Request request{.chosen = ChosenSettings()};
  if (FlagWasGiven("updates")) {
    request.updates = absl::GetFlag(FLAGS_updates);
    if (request.updates < 1 || request.updates > kMostUpdates) {
      return Invalid("--updates is out of range: it goes from 1 to ", kMostUpdates);
    }
  }
  if (const double target = absl::GetFlag(FLAGS_stop_at_accuracy); target != 0) {
    if (!(target > 0 && target <= kHighestTarget)) {
      return Invalid("--stop_at_accuracy is out of range: it goes from 0 to ", kHighestTarget);
    }
    request.target_accuracy = target;
  }
  if (const std::string path = absl::GetFlag(FLAGS_init_model); !path.empty()) {
    KSTEP_ASSIGN_OR_RETURN(request.init_model, ReadModelFlag("init_model", path));
  }
  return request;
}

}  // namespace

Usage LearnerUsage() {
  std::vector<FlagGroup> groups = {{"Run",
                                    {"run_dir", "updates", "stop_at_accuracy", "graphs",
                                     "init_model", "device", "checkpoint_every"}}};
  for (const std::vector<FlagGroup>& more : {ClusterFlags(), SettingFlags(), {ReadingFlags()}}) {
    groups.insert(groups.end(), more.begin(), more.end());
  }
  return {.synopsis = "learner --actors=N [FLAGS]",
          .about =
              "Trains a Max-Cut policy on the rollouts of actors and the labels of oracles.\n"
              "The model depends on the settings alone, and never on the cluster.",
          .groups = groups,
          .example = "learner --actors=2 --stop_at_accuracy=0.99 --run_dir=runs/first"};
}

absl::StatusOr<LearnerOptions> LearnerOptionsFromFlags(const std::vector<std::string>& arguments) {
  LearnerOptions options{
      .run_dir = absl::GetFlag(FLAGS_run_dir),
      .graphs = absl::GetFlag(FLAGS_graphs),
      .init_model = absl::GetFlag(FLAGS_init_model),
      .reading = GivenReadingFlags(),
      .device = absl::GetFlag(FLAGS_device),
      .checkpoint_every = absl::ToChronoNanoseconds(absl::GetFlag(FLAGS_checkpoint_every))};
  if (options.checkpoint_every.count() < 0) return Invalid("--checkpoint_every is negative");
  if (options.graphs.empty()) KSTEP_RETURN_IF_ERROR(RefuseArguments(arguments));
  options.graphs.insert(options.graphs.end(), arguments.begin(), arguments.end());
  KSTEP_ASSIGN_OR_RETURN(options.request, RequestFromFlags());
  KSTEP_ASSIGN_OR_RETURN(options.cluster, ClusterOptionsFromFlags());
  return options;
}

}  // namespace kstep
