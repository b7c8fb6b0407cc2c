// Judges the sweep policy by its cuts, beside annealing.
#pragma once

#include <memory>

#include "learner/validation.h"

namespace kstep {

std::unique_ptr<Validation> MakeSweepValidation(const Settings& settings, ProblemSource problems,
                                                int threads);

}  // namespace kstep
