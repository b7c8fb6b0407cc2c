// The flags of the commands that draw states.
#pragma once

#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/process/command_line.h"

namespace kstep {

FlagGroup DistributionFlags();

// The states that the flags describe: on the problems in `files` and folders, or else on random
// graphs. A flag that was not given keeps its value in `defaults`.
absl::StatusOr<DrawOptions> DrawOptionsFromFlags(const std::vector<std::string>& files,
                                                 DrawOptions defaults);

}  // namespace kstep
