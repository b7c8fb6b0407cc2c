// Whole files in and out. Every error names the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace kstep {

// Refuses a file of more than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{1} << 31);

// Writes beside `path`, flushes to disk and renames, so that `path` is whole whatever happens.
// For files that only one process writes. The file keeps its mode.
absl::Status WriteFileAtomically(const std::filesystem::path& path, absl::string_view bytes);

// Writes to a place that the user named. A file keeps its owner, mode and links, and is touched
// only once the new bytes have proved to fit. A stream, such as /dev/stdout, is added to.
absl::Status WriteOutput(const std::filesystem::path& path, absl::string_view bytes);

// Finds, before any work is done, what would make WriteOutput fail or overwrite one of `inputs`. An
// input of "-" is standard input.
absl::Status CheckOutput(const std::filesystem::path& path, const std::vector<std::string>& inputs);

absl::Status AppendToFile(const std::filesystem::path& path, absl::string_view bytes);

// Returns once the file's or folder's contents are on disk.
absl::Status SyncFile(const std::filesystem::path& path);

// The status for `errno` after a failed call on `path`.
absl::Status FileError(const std::filesystem::path& path);

}  // namespace kstep
