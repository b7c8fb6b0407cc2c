// Method::kAuto: choosing the method that suits a problem.
#pragma once

#include "common/solve/solve.h"

namespace kstep {

// The options have been checked against the problem.
absl::StatusOr<Solution> SolveWithChosenMethod(const Problem& problem, SolveOptions options);

}  // namespace kstep
