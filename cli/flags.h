// The flags that several commands take. A flag that one command takes is defined in its file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "absl/flags/flag.h"
#include "absl/status/statusor.h"
#include "common/formats/graph_flags.h"

ABSL_DECLARE_FLAG(bool, json);
ABSL_DECLARE_FLAG(uint64_t, seed);
ABSL_DECLARE_FLAG(int, k);
ABSL_DECLARE_FLAG(bool, exactly);
ABSL_DECLARE_FLAG(std::string, model);
ABSL_DECLARE_FLAG(int, threads);
ABSL_DECLARE_FLAG(std::string, queries);
ABSL_DECLARE_FLAG(std::string, sides);

namespace kstep {

// These flags' values, checked. --threads=0 gives the number of cores.
absl::StatusOr<int> KFromFlag();
absl::StatusOr<int> ThreadsFromFlag();

// Reads the one graph file that `arguments` must name, as GraphFileFlags() say.
absl::StatusOr<GraphFile> ReadGraphArgument(const std::vector<std::string>& arguments);

}  // namespace kstep
