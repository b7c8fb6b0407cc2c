// Keeps a second learner out of a run's folder.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"

namespace kstep {

// A file that is held by flock, so that the lock ends with the process. Some cluster file systems
// have no flock. There the holder touches the file often, and a file that has been left alone for
// `patience` is taken to be a dead learner's.
class RunLock {
 public:
  static absl::StatusOr<std::unique_ptr<RunLock>> Take(
      const std::filesystem::path& folder,
      std::chrono::milliseconds patience = std::chrono::seconds(5));
  ~RunLock();

  // Fails if another learner has taken over, as one may while this one is suspended.
  absl::Status Check() const;

 private:
  RunLock(std::filesystem::path path, int file) : path_(std::move(path)), file_(file) {}

  const std::filesystem::path path_;
  const int file_;
  absl::Notification released_;
  std::thread heartbeat_;
};

}  // namespace kstep
