// Judges the lookahead policy by its accuracy.
#pragma once

#include "learner/validation.h"

namespace kstep {

std::unique_ptr<Validation> MakeLookaheadValidation(const Settings& settings,
                                                    ProblemSource problems,
                                                    std::shared_ptr<const Network> network,
                                                    int threads);

}  // namespace kstep
