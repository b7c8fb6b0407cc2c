// The flags that several commands take. A flag that one command takes is defined in its file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "absl/flags/flag.h"
#include "absl/status/statusor.h"
#include "common/flags/reading.h"

ABSL_DECLARE_FLAG(bool, json);
ABSL_DECLARE_FLAG(uint64_t, seed);
ABSL_DECLARE_FLAG(int, k);
ABSL_DECLARE_FLAG(bool, exactly);
ABSL_DECLARE_FLAG(std::string, model);
ABSL_DECLARE_FLAG(int, threads);
ABSL_DECLARE_FLAG(std::string, queries);
ABSL_DECLARE_FLAG(std::string, sides);

namespace kstep {

// Reads the one file that `arguments` must name, as ReadingFlags() say.
absl::StatusOr<ProblemFile> ReadProblemArgument(const std::vector<std::string>& arguments);

// Nothing if --model is not given.
absl::StatusOr<std::optional<Model>> ModelFromFlag();

}  // namespace kstep
