// Judges the walk policy beside tabu search, on problems that training does not draw.
#pragma once

#include <memory>

#include "learner/validation.h"

namespace kstep {

std::unique_ptr<Validation> MakeWalkValidation(const Settings& settings, ProblemSource problems,
                                               int threads);

}  // namespace kstep
