// Trains the sweep policy by reinforcement in parameter space: an evolution strategy.
#pragma once

#include <memory>

#include "learner/objective.h"

namespace kstep {

std::unique_ptr<Objective> MakeSweepObjective(const Settings& settings, ProblemSource validation);

}  // namespace kstep
