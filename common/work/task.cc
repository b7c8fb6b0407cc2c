#include "common/work/task.h"

#include "common/base/status.h"
#include "common/evaluation/draw.h"
#include "common/policy/highway_network.h"
#include "common/work/lookahead_task.h"
#include "common/work/sweep_task.h"
#include "common/work/walk_task.h"

namespace kstep {

std::unique_ptr<Task> MakeTask(const Settings& settings, std::vector<Problem> graphs,
                               std::shared_ptr<const Network> network) {
  ProblemSource source = settings.Source(std::move(graphs));
  if (settings.policy == PolicyKind::kSweep) return MakeSweepTask(settings, std::move(source));
  if (settings.policy == PolicyKind::kWalk) return MakeWalkTask(settings, std::move(source));
  if (network == nullptr) network = std::make_shared<HighwayNetwork>(settings.shape());
  return MakeLookaheadTask(settings, std::move(source), std::move(network));
}

absl::StatusOr<Settings> SettingsOf(const v1::Job& job) {
  return FromText({job.settings().begin(), job.settings().end()});
}

}  // namespace kstep
