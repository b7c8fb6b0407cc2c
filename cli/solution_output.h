// A solution as `kstep solve` prints it.
#pragma once

#include <string>

#include "common/formats/problem_file.h"
#include "common/solve/solve.h"

namespace kstep {

std::string SolutionSummary(const ProblemFile& file, const Solution& solution);
std::string SolutionJson(const ProblemFile& file, const Solution& solution, bool with_samples);

}  // namespace kstep
