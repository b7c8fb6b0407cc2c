// A run's folder: its lock and its checkpoints.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "kstep/v1/checkpoint.pb.h"

namespace kstep {

class RunFolder {
 public:
  // Makes the folder if need be, and holds its lock until destroyed or the process dies.
  static absl::StatusOr<std::unique_ptr<RunFolder>> Open(const std::filesystem::path& path);
  ~RunFolder();

  // The newest whole checkpoint, or none if no run has begun here. It is an error if the folder
  // holds a run's results and no checkpoint to go on from.
  absl::StatusOr<std::optional<v1::Checkpoint>> Load();

  // Keeps the checkpoint before. Whenever it fails or is killed, Load still finds a whole one.
  absl::Status Save(const v1::Checkpoint& checkpoint);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path model() const { return path_ / "model.kstep"; }
  std::filesystem::path metrics() const { return path_ / "metrics.jsonl"; }
  std::filesystem::path flags() const { return path_ / "settings.flags"; }

 private:
  RunFolder(std::filesystem::path path, int lock) : path_(std::move(path)), lock_(lock) {}

  std::filesystem::path latest() const { return path_ / "checkpoint.kstep"; }
  std::filesystem::path previous() const { return path_ / "checkpoint.previous.kstep"; }

  const std::filesystem::path path_;
  const int lock_;
  bool latest_is_whole_ = false;
};

}  // namespace kstep
