// The flags of the commands that draw states.
#pragma once

#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/process/command_line.h"

namespace kstep {

FlagGroup DistributionFlags();

// The graphs in `files`, or else those that the flags describe. Each has at least k vertices.
absl::StatusOr<GraphSource> GraphSourceFromFlags(const std::vector<std::string>& files, int k);

absl::StatusOr<int64_t> CountFromFlag();

}  // namespace kstep
