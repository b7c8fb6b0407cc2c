// Inputs for deep lookahead: what each flip comes to if greedy flips follow it.
#pragma once

#include <cstddef>

#include "common/policy/states.h"

namespace kstep {

inline constexpr int kContinuationInputs = 10;

// From each row in turn, makes the state's remaining flips greedily, without repeating a vertex.
// The best part of each such continuation is a set whose value is known, and so a lower bound for
// all its members. Writes kContinuationInputs numbers for each row, every `stride` floats.
void WriteContinuations(const States& states, size_t state, float* inputs, size_t stride);

}  // namespace kstep
