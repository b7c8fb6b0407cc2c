// Partition files: the side of every vertex, by name.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/vertex_names.h"
#include "common/graph/cut.h"

namespace kstep {

// Reads `path`, or standard input for "-": rows of a name and a side, a lone side a line, or JSON
// with "sides". Every vertex must be there, once.
absl::StatusOr<Sides> ReadPartition(const std::string& path, const VertexNames& names);

// The same for UTF-8 text in memory. `name` stands in errors.
absl::StatusOr<Sides> ParsePartition(absl::string_view text, absl::string_view name,
                                     const VertexNames& names);

// CSV with the columns vertex and side.
std::string FormatPartition(const VertexNames& names, std::span<const uint8_t> sides);

// Writes FormatPartition's text atomically, or to standard output for "-".
absl::Status WritePartition(const std::string& path, const VertexNames& names,
                            std::span<const uint8_t> sides);

}  // namespace kstep
