// Graphs named by their contents, so that workers can fetch them with no shared disk.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "common/graph/problem.h"

namespace kstep {

// SHA-256, in hexadecimal.
std::string ContentHash(const std::string& bytes);

// A serialized v1::Graph. Equal terms give equal bytes.
std::string EncodeGraph(const Terms& terms);
absl::StatusOr<Problem> DecodeGraph(const std::string& bytes);

}  // namespace kstep
