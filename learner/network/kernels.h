// The CPU kernels of the fused operators, on Highway. Arrays are row-major.
#pragma once

#include "common/policy/features.h"

namespace kstep {

// The arrays of one gather (see layout.h).
struct GatherValues {
  float* h;
  float* slope;
  float* factors;  // x is a row's h times its factor.
  float* gathered;
  float* pooled;
};

struct GatherGradients {
  float* h;
  float* slope;
  float* x;
  const float* gathered;
  const float* pooled;
};

// From h and slope, fills the other three.
void GatherForward(const Features& features, int width, GatherValues values);

// From the gradients of gathered and pooled, fills the other three, which start at zero.
void GatherBackward(const Features& features, int width, GatherValues values,
                    GatherGradients gradients);

// active = relu(rows + context of the row's state).
void ActivateForward(const Features& features, int width, const float* rows, const float* context,
                     float* active);

// From the gradient of active, fills those of rows and context.
void ActivateBackward(const Features& features, int width, const float* active,
                      const float* active_gradient, float* rows_gradient, float* context_gradient);

}  // namespace kstep
