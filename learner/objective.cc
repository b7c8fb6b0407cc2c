#include "learner/objective.h"

#include "learner/lookahead_objective.h"

namespace kstep {

std::unique_ptr<Objective> MakeObjective(const Settings& settings, GraphSource validation,
                                         Device device) {
  return MakeLookaheadObjective(settings, std::move(validation), device);
}

}  // namespace kstep
