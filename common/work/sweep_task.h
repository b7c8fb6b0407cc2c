// The sweep policy learns by an evolution strategy: in a run, each replica has its own perturbed
// parameters.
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

// A graph of that source, with its penalties eased as the solver would.
Graph SweptForm(Graph graph, const ProblemSource& source);

std::unique_ptr<Task> MakeSweepTask(const Settings& settings, ProblemSource graphs);

}  // namespace kstep
