// One start of the learner, from its options to its model file.
#pragma once

#include <stop_token>

#include "absl/status/status.h"
#include "learner/options.h"

namespace kstep {

// Begins or resumes the run, trains until it ends, and tells the user what it made.
absl::Status RunLearner(LearnerOptions options, const std::stop_token& stop);

}  // namespace kstep
