// A run's folder: its lock, its checkpoints and its model.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "common/model/checkpoint_file.h"
#include "learner/run_lock.h"

namespace kstep {

// A model is never lost: one that the run has moved on from is renamed model.UPDATE.kstep.
class RunFolder {
 public:
  // Makes the folder if need be, and holds its lock until destroyed or the process dies.
  static absl::StatusOr<std::unique_ptr<RunFolder>> Open(const std::filesystem::path& path);

  // The newest whole checkpoint, or none if no run has begun here. It is an error if the folder
  // holds a run's results and no checkpoint to go on from.
  absl::StatusOr<std::optional<v1::Checkpoint>> Load();

  // After Load: the update of the model that the run last ended with, if that is there.
  std::optional<int64_t> model_update() const { return model_update_; }

  // Keeps the checkpoint before. Whenever it fails or is killed, Load still finds a whole one.
  absl::Status Save(const v1::Checkpoint& checkpoint);

  absl::Status SaveModel(const Model& model);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path model() const { return path_ / kModelName; }
  std::filesystem::path metrics() const { return path_ / "metrics.jsonl"; }
  std::filesystem::path flags() const { return path_ / "settings.flags"; }
  std::filesystem::path held_out() const { return path_ / "held_out.txt"; }

 private:
  RunFolder(std::filesystem::path path, std::unique_ptr<RunLock> lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  absl::StatusOr<std::optional<v1::Checkpoint>> LoadCheckpoint();
  absl::Status SetModelAside();

  std::filesystem::path latest() const { return path_ / kCheckpointName; }
  std::filesystem::path previous() const { return path_ / kPreviousCheckpointName; }

  const std::filesystem::path path_;
  const std::unique_ptr<RunLock> lock_;
  bool latest_is_whole_ = false;
  std::optional<int64_t> model_update_;
};

}  // namespace kstep
