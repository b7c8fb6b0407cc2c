// Climbs to a local optimum, exactly.
#pragma once

#include <cstdint>
#include <span>

#include "common/base/stop.h"
#include "common/graph/problem.h"

namespace kstep {

// Flips vertices until no flip gains, at any scale of weights. `fixed` is empty, or marks the
// vertices that must stay.
//
// That takes a few passes over the graph, except on graphs built to defeat local search. So `stop`
// is asked only after many passes' worth of work, and the result may then be no local optimum.
void Descend(const Problem& problem, Sides& sides, std::span<const uint8_t> fixed = {},
             const StopCheck& stop = {});

// The same in plain doubles: it passes over gains that rounding could explain, and always stops
// where the other would ask.
void Descend(const Graph& graph, Sides& sides);

}  // namespace kstep
