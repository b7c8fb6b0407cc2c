// The lookahead policy's work unit: episodes for RL, and states to be labelled for IL.
#pragma once

#include <memory>

#include "common/evaluation/draw.h"
#include "common/settings/settings.h"
#include "common/work/task.h"

namespace kstep {

std::unique_ptr<Task> MakeLookaheadTask(const Settings& settings, ProblemSource graphs,
                                        std::shared_ptr<const Network> network);

}  // namespace kstep
