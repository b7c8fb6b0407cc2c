// Whole files in and out. Every error names the file.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace kstep {

// Refuses a file of more than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{1} << 31);

// Writes beside `path`, flushes to disk and renames, so that `path` is whole whatever happens.
// A device or a pipe, such as /dev/stdout, is written in place.
absl::Status WriteFileAtomically(const std::filesystem::path& path, absl::string_view bytes);

absl::Status AppendToFile(const std::filesystem::path& path, absl::string_view bytes);

// Returns once the file's or folder's contents are on disk.
absl::Status SyncFile(const std::filesystem::path& path);

// The status for `errno` after a failed call on `path`.
absl::Status FileError(const std::filesystem::path& path);

}  // namespace kstep
