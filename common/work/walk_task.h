// The walk policy learns from both streams: by an evolution strategy from what its walks find, and
// by imitating the first moves of the best k moves, as the oracle labels them.
#pragma once

#include <memory>

#include "common/evaluation/draw.h"
#include "common/settings/settings.h"
#include "common/walk/eased.h"
#include "common/walk/walk.h"
#include "common/work/task.h"

namespace kstep {

// A problem as the solver would hand it to the walk, with a walk at its first local optimum.
struct SettledWalk {
  SettledWalk(const Graph& graph, Random& random);
  SettledWalk(const SettledWalk&) = delete;

  // What a run from here gains, in the walk's unit. Of two that gain the same, the one that gets
  // there sooner scores a trifle more.
  double Score(const Steering& steering, double spans, const StopCheck& stop = {}) const;

  const Graph core;
  const EasedGraph eased;
  const WalkGraph walked;
  Walk walk;
};

std::unique_ptr<Task> MakeWalkTask(const Settings& settings, ProblemSource problems);

}  // namespace kstep
