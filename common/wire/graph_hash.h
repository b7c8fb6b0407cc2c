// Graphs named by their contents, so that workers can fetch them with no shared disk.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "common/graph/graph.h"

namespace kstep {

// SHA-256, in hexadecimal.
std::string ContentHash(const std::string& bytes);

// A serialized v1::Graph. Equal graphs give equal bytes.
std::string EncodeGraph(const Graph& graph);
absl::StatusOr<Graph> DecodeGraph(const std::string& bytes);

inline std::string GraphHash(const Graph& graph) { return ContentHash(EncodeGraph(graph)); }

}  // namespace kstep
