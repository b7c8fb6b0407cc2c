// The flags of the commands that draw random graphs.
#pragma once

#include "absl/status/statusor.h"
#include "common/graph/generate.h"
#include "common/process/command_line.h"

namespace kstep {

FlagGroup DistributionFlags();

absl::StatusOr<GraphDistribution> DistributionFromFlags();

}  // namespace kstep
