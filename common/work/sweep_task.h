// Training the sweep policy. sweep_exploration.h gives the method.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/evaluation/draw.h"
#include "common/settings/settings.h"
#include "common/work/task.h"

namespace kstep {

// The graph as the solver would hand it to the policy: reduced, unless nothing would be left.
Graph CoreOf(const Graph& graph);

std::unique_ptr<Task> MakeSweepTask(const Settings& settings, ProblemSource graphs);

}  // namespace kstep
