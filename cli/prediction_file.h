// Files of another model's answers: one {"move": vertex} or {"scores": [...]} a line.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/query_file.h"

namespace kstep {

// For each query, a score for each vertex. A move scores 1, and the others 0. Errors name the
// file and the line.
absl::StatusOr<std::vector<std::vector<double>>> ReadPredictionFile(const std::string& path,
                                                                    const QueryFile& queries);

}  // namespace kstep
