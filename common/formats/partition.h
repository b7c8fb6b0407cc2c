// Partition files: the side of every vertex, by name.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/vertex_names.h"
#include "common/graph/problem.h"

namespace kstep {

// Reads `path`, or standard input for "-": rows of a name and a side, a lone side a line, or JSON
// with "sides" or "values". Every vertex must be there once, or with `partial` at most once:
// the others are kFree.
absl::StatusOr<Sides> ReadPartition(const std::string& path, const VertexNames& names,
                                    bool partial = false);

// The same for UTF-8 text in memory. `name` stands in errors.
absl::StatusOr<Sides> ParsePartition(absl::string_view text, absl::string_view name,
                                     const VertexNames& names, bool partial = false);

// CSV with the columns vertex and side, or for a QUBO or an Ising model variable and value. Each
// further sample is one more column.
std::string FormatPartition(const Problem& problem, const VertexNames& names,
                            std::span<const Sides> samples);

}  // namespace kstep
