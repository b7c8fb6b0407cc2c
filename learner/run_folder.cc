#include "learner/run_folder.h"

#include <cstdio>

#include "common/base/file.h"
#include "common/base/status.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<v1::Checkpoint> ReadCheckpoint(const fs::path& path) {
  KSTEP_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return At(path.string(), DecodeCheckpoint(bytes));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RunFolder>> RunFolder::Open(const fs::path& path) {
  if (std::error_code error; fs::create_directories(path, error), error) {
    return Invalid("--run_dir: ", path.string(), ": ", error.message());
  }
  KSTEP_ASSIGN_OR_RETURN(std::unique_ptr<RunLock> lock, RunLock::Take(path));
  return std::unique_ptr<RunFolder>(new RunFolder(path, std::move(lock)));
}

absl::StatusOr<std::optional<v1::Checkpoint>> RunFolder::Load() {
  KSTEP_ASSIGN_OR_RETURN(std::optional<v1::Checkpoint> checkpoint, LoadCheckpoint());
  if (const absl::StatusOr<Model> ended = ReadModel(model()); ended.ok())
    model_update_ = ended->updates;
  if (checkpoint && checkpoint->update() == 0 && model_update_ > 0) {
    return absl::DataLossError(absl::StrCat(model().string(), " is from update ", *model_update_,
                                            ", and its checkpoint is gone; to train on from it, "
                                            "give it as --init_model with another --run_dir"));
  }
  return checkpoint;
}

absl::StatusOr<std::optional<v1::Checkpoint>> RunFolder::LoadCheckpoint() {
  absl::Status damage;
  for (const fs::path& file : {latest(), previous()}) {
    absl::StatusOr<v1::Checkpoint> checkpoint = ReadCheckpoint(file);
    if (checkpoint.ok()) {
      latest_is_whole_ = file == latest();
      if (!damage.ok()) {
        spdlog::warn("{}; going back to the checkpoint before, at update {}",
                     std::string(damage.message()), checkpoint->update());
      }
      return *std::move(checkpoint);
    }
    if (absl::IsDataLoss(checkpoint.status())) {
      damage.Update(checkpoint.status());
    } else if (!absl::IsNotFound(checkpoint.status())) {
      return checkpoint.status();
    }
  }
  if (!damage.ok()) {
    return absl::DataLossError(
        absl::StrCat(damage.message(), ", and there is no whole checkpoint before it"));
  }
  for (const fs::path& file : {model(), metrics()}) {
    if (std::error_code error; fs::file_size(file, error) > 0 && !error) {
      return absl::AlreadyExistsError(absl::StrCat(
          file.string(), " is from a run with no checkpoint; choose another --run_dir"));
    }
  }
  return std::nullopt;
}

absl::Status RunFolder::Save(const v1::Checkpoint& checkpoint) {
  KSTEP_RETURN_IF_ERROR(lock_->Check());
  const fs::path next = path_ / "checkpoint.next";
  KSTEP_RETURN_IF_ERROR(
      WriteFileAtomically(next, Seal(kCheckpointFile, checkpoint.SerializeAsString())));
  const int64_t update =
      checkpoint.has_passed() ? checkpoint.passed().update() : checkpoint.update();
  if (model_update_ && update > model_update_) KSTEP_RETURN_IF_ERROR(SetModelAside());
  if (latest_is_whole_ && std::rename(latest().c_str(), previous().c_str()) != 0) {
    return FileError(latest());
  }
  if (std::rename(next.c_str(), latest().c_str()) != 0) return FileError(latest());
  latest_is_whole_ = true;
  return SyncFile(path_);
}

absl::Status RunFolder::SaveModel(const Model& model) {
  KSTEP_RETURN_IF_ERROR(lock_->Check());
  const std::string bytes = EncodeModel(model);
  if (model_update_ && ReadFile(this->model()).value_or("") != bytes)
    KSTEP_RETURN_IF_ERROR(SetModelAside());
  return WriteFileAtomically(this->model(), bytes);
}

absl::Status RunFolder::SetModelAside() {
  const fs::path aside = path_ / absl::StrCat("model.", *model_update_, ".kstep");
  if (std::rename(model().c_str(), aside.c_str()) != 0 && errno != ENOENT)
    return FileError(model());
  spdlog::info("the model from update {} is now {}", *model_update_, aside.string());
  model_update_.reset();
  return absl::OkStatus();
}

}  // namespace kstep
