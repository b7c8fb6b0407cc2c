// The lookahead network's forward pass on Highway (see layout.h).
#pragma once

#include <vector>

#include "common/policy/features.h"
#include "common/policy/layout.h"

namespace kstep {

// Writes a score for each row. `scratch` only saves allocations between calls.
void Forward(const Parameters<const float*>& parameters, int width, const Features& features,
             std::vector<float>& scratch, float* scores);

}  // namespace kstep
