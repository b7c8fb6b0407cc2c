#include <cstdio>

#include "common/base/status.h"
#include "common/process/command_line.h"
#include "common/process/signals.h"
#include "learner/cluster/gradient_worker.h"
#include "learner/gpu_network.h"
#include "learner/options.h"
#include "learner/run.h"

namespace kstep {
namespace {

absl::Status Work(const LearnerFlags& flags, const ModuleHost* host, const std::stop_token& stop) {
  const auto make_task = [&](const v1::Job& job) -> absl::StatusOr<std::unique_ptr<Task>> {
    KSTEP_ASSIGN_OR_RETURN(const Settings settings, At("the learner's job", SettingsOf(job)));
    KSTEP_ASSIGN_OR_RETURN(auto network, OpenSameModule(host, {job.network(), job.network_code()},
                                                        flags.run.threads, settings.torch_threads));
    if (host == nullptr && flags.device == Device::kCuda) {
      KSTEP_ASSIGN_OR_RETURN(network, OpenOursOnGpu(settings));
    }
    return MakeTask(settings, {}, network);
  };
  return RunGradientWorker(flags.join, flags.run.threads, make_task, stop);
}

absl::Status Learn(LearnerFlags flags, const ModuleHost* host, const std::stop_token& stop) {
  const auto open =
      [&](const Settings& settings) -> absl::StatusOr<std::shared_ptr<const Network>> {
    if (host != nullptr) return host->Open(flags.run.threads, settings.torch_threads);
    return flags.device == Device::kCuda ? OpenOursOnGpu(settings) : nullptr;
  };
  if (host != nullptr) flags.cluster.for_actors = host->ForChildren();
  const auto start_cluster = [&](const auto&... work) {
    return StartCluster(flags.cluster, work...);
  };
  KSTEP_ASSIGN_OR_RETURN(const std::string summary,
                         RunLearner(flags.run, open, start_cluster, stop));
  if (!flags.run.progress) std::fputs(summary.c_str(), stdout);
  return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const LearnerFlags flags, LearnerFlagsFrom(arguments));
  KSTEP_ASSIGN_OR_RETURN(const auto host, ModuleHost::StartIfNamed(flags.run.module, flags.device));
  const StopSignal signal;
  return flags.join.empty() ? Learn(flags, host.get(), signal.token())
                            : Work(flags, host.get(), signal.token());
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  return kstep::RunProgram(argc, argv, kstep::LearnerUsage(), kstep::Run);
}
