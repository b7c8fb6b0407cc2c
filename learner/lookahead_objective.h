// Trains the lookahead policy by imitation and reinforcement, and judges it by its accuracy.
#pragma once

#include "learner/objective.h"

namespace kstep {

std::unique_ptr<Objective> MakeLookaheadObjective(const Settings& settings,
                                                  ProblemSource validation, Device device);

}  // namespace kstep
