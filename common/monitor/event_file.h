// Curves for TensorBoard.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace kstep {

// The event file of a run's folder. Not thread-safe.
class EventFile {
 public:
  using Scalars = std::vector<std::pair<std::string, double>>;

  // Keeps the first `length` bytes, a value of length() saved earlier, and drops what a run that
  // died wrote after them. A length of 0, or a file that is missing or shorter, starts afresh.
  static absl::StatusOr<EventFile> Open(const std::filesystem::path& folder, uint64_t length = 0);

  // Adds a point to each named curve. TensorBoard groups names such as "loss/il" by their prefix.
  absl::Status Append(int64_t step, const Scalars& scalars);

  uint64_t length() const { return length_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  EventFile(std::filesystem::path path, uint64_t length)
      : path_(std::move(path)), length_(length) {}

  absl::Status AppendRecord(const std::string& record);

  std::filesystem::path path_;
  uint64_t length_;
};

}  // namespace kstep
