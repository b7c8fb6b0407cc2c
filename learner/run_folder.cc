#include "learner/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

#include "common/base/file.h"
#include "common/base/status.h"
#include "common/wire/model_file.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

constexpr FileKind kCheckpointFile = {"kstep checkpoint", 1};

absl::StatusOr<v1::Checkpoint> ReadCheckpoint(const fs::path& path) {
  KSTEP_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  KSTEP_ASSIGN_OR_RETURN(const std::string payload,
                         At(path.string(), Unseal(kCheckpointFile, bytes)));
  v1::Checkpoint checkpoint;
  if (checkpoint.ParseFromString(payload)) return checkpoint;
  return At(path.string(), absl::DataLossError("damaged"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RunFolder>> RunFolder::Open(const fs::path& path) {
  if (std::error_code error; fs::create_directories(path, error), error) {
    return Invalid("--run_dir: ", path.string(), ": ", error.message());
  }
  const int lock = open((path / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return At("--run_dir", FileError(path));
  std::unique_ptr<RunFolder> folder(new RunFolder(path, lock));
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) return folder;
  if (errno != EWOULDBLOCK) return FileError(path / "lock");
  return absl::FailedPreconditionError(
      absl::StrCat("--run_dir: another learner is using ", path.string()));
}

RunFolder::~RunFolder() { close(lock_); }

absl::StatusOr<std::optional<v1::Checkpoint>> RunFolder::Load() {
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
  const fs::path next = path_ / "checkpoint.next";
  KSTEP_RETURN_IF_ERROR(
      WriteFileAtomically(next, Seal(kCheckpointFile, checkpoint.SerializeAsString())));
  if (latest_is_whole_ && std::rename(latest().c_str(), previous().c_str()) != 0) {
    return FileError(latest());
  }
  if (std::rename(next.c_str(), latest().c_str()) != 0) return FileError(latest());
  latest_is_whole_ = true;
  return SyncFile(path_);
}

}  // namespace kstep
