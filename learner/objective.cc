#include "learner/objective.h"

#include "learner/lookahead_objective.h"
#include "learner/sweep_objective.h"

namespace kstep {

std::unique_ptr<Objective> MakeObjective(const Settings& settings, ProblemSource validation,
                                         Device device) {
  if (settings.policy == PolicyKind::kSweep)
    return MakeSweepObjective(settings, std::move(validation));
  return MakeLookaheadObjective(settings, std::move(validation), device);
}

}  // namespace kstep
