// Tabu search, as a way to steer the walk: the baseline that the learned policy must beat.
#pragma once

#include "common/walk/walk.h"

namespace kstep {

WalkRule TabuRule(const Walk& walk, float progress, int64_t length, Random& random);

}  // namespace kstep
