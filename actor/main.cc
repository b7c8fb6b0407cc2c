#include "absl/flags/flag.h"
#include "actor/actor.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/monitor/metrics.h"
#include "common/process/command_line.h"
#include "common/process/signals.h"

ABSL_FLAG(std::string, oracle, "",
          "Where to send states, as HOST:PORT; calls are spread over all the host's addresses. By "
          "default the learner names its least busy oracle");
ABSL_FLAG(int, threads, 1, "Work units to compute at once. 0 means one for each core");
ABSL_FLAG(std::string, network, "",
          "The learner's PyTorch module, if it has one, as FILE.py:Class");
ABSL_FLAG(kstep::Device, device, kstep::Device::kCpu, "Where that module runs: cpu or cuda");

namespace kstep {
namespace {

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_RETURN_IF_ERROR(RefuseArguments(arguments));
  ActorOptions options;
  KSTEP_ASSIGN_OR_RETURN(const Security security, SecurityFromFlags());
  KSTEP_ASSIGN_OR_RETURN(options.link, LinkOptionsFromFlags(security));
  if (const std::string oracle = absl::GetFlag(FLAGS_oracle); !oracle.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.oracle, At("--oracle", ParseAddress(oracle)));
  }
  KSTEP_ASSIGN_OR_RETURN(options.threads, ChooseThreads(absl::GetFlag(FLAGS_threads)));
  const std::string module = absl::GetFlag(FLAGS_network);
  if (module.empty()) KSTEP_RETURN_IF_ERROR(RefuseUnused({"device"}, "without --network"));
  KSTEP_ASSIGN_OR_RETURN(options.module,
                         ModuleHost::StartIfNamed(module, absl::GetFlag(FLAGS_device)));
  WorkerStats stats;
  const StopSignal signal;
  KSTEP_ASSIGN_OR_RETURN(const auto metrics,
                         ServeMetricsFromFlags([&] { return WorkerMetrics("actor", stats); }));
  return RunActor(options, stats, signal.token());
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  const kstep::Usage usage = {
      .synopsis = "actor --learner=HOST:PORT [FLAGS]",
      .about =
          "Draws graphs and rolls out the learner's policy, and sends states on to be labelled.\n"
          "It takes every setting from the learner, and may join or leave at any moment.",
      .groups = {kstep::LinkFlags(),
                 {"Work", {"oracle", "threads", "network", "device"}},
                 kstep::ClientSecurityFlags(),
                 kstep::MetricsFlags()},
      .example = "actor --learner=node1:7070 --token_file=token --threads=0"};
  return kstep::RunProgram(argc, argv, usage, kstep::Run);
}
