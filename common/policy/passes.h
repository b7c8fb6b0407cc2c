// The forward and backward passes of our network, on Highway. shape.h has its formulas. Every
// result is the same, bit for bit, on any processor.
#pragma once

#include "absl/functional/function_ref.h"
#include "common/policy/features.h"
#include "common/policy/shape.h"

namespace kstep {

// Writes a score for each row.
void Forward(const Parameters<const float*>& parameters, int width, const Features& features,
             float* scores);

// Does that too, then calls `differentiate`, which replaces the scores by a loss's derivatives, and
// adds that loss's gradient to `gradient`. `transposed` holds the layers' matrices transposed.
void Backward(const Parameters<const float*>& parameters,
              const Parameters<const float*>& transposed, int width, const Features& features,
              float* scores, absl::FunctionRef<void()> differentiate,
              const Parameters<float*>& gradient);

}  // namespace kstep
