#include "common/work/task.h"

#include "common/base/status.h"
#include "common/evaluation/draw.h"
#include "common/settings/settings.h"
#include "common/work/lookahead_task.h"
#include "common/work/sweep_task.h"

namespace kstep {

absl::StatusOr<std::unique_ptr<Task>> MakeTask(const v1::Job& job, std::vector<Problem> graphs) {
  KSTEP_ASSIGN_OR_RETURN(const Settings settings,
                         FromText({job.settings().begin(), job.settings().end()}));
  ProblemSource source = settings.Source(std::move(graphs));
  if (settings.policy == PolicyKind::kSweep) return MakeSweepTask(settings, std::move(source));
  return MakeLookaheadTask(settings, std::move(source));
}

}  // namespace kstep
