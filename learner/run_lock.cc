#include "learner/run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "common/base/file.h"
#include "common/base/status.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

constexpr int kOpenFlags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW;
constexpr int kBeatsInPatience = 10;

absl::Status InUse(const fs::path& lock) {
  return absl::FailedPreconditionError(
      absl::StrCat("--run_dir: another learner is using ", lock.parent_path().string()));
}

// Whether the open file is still the one of that name.
bool IsAt(int file, const fs::path& path) {
  struct stat opened, named;
  return fstat(file, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

// Compares the file's times with each other alone, since hosts' clocks differ.
bool IsTouchedWithin(const fs::path& path, std::chrono::milliseconds patience) {
  const auto touched = [&] {
    close(open(path.c_str(), kOpenFlags));  // NFS refreshes a file's times when it is opened.
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
  };
  const fs::file_time_type first = touched();
  for (int beat = 0; beat < kBeatsInPatience; ++beat) {
    std::this_thread::sleep_for(patience / kBeatsInPatience);
    if (touched() != first) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RunLock>> RunLock::Take(const fs::path& folder,
                                                       std::chrono::milliseconds patience) {
  const fs::path path = folder / "learner.lock";
  while (true) {
    // Whoever can open a file can lock it, so only those who may write to the run can open this.
    int file = open(path.c_str(), kOpenFlags | O_CREAT | O_EXCL, 0620);
    const bool existed = file < 0 && errno == EEXIST;
    if (existed) file = open(path.c_str(), kOpenFlags);
    if (existed && file < 0 && errno == ENOENT) continue;
    if (file < 0) return At("--run_dir", FileError(folder));
    absl::Cleanup close_file = [file] { close(file); };

    const bool locked = flock(file, LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno == EWOULDBLOCK) return InUse(path);
    const bool left_behind = !locked && existed;
    const bool touched = left_behind && IsTouchedWithin(path, patience);
    // The learner before may have removed the file since it was opened.
    if (!IsAt(file, path)) continue;
    if (touched) return InUse(path);
    if (left_behind) {
      if (unlink(path.c_str()) != 0 && errno != ENOENT) return FileError(path);
      continue;
    }
    std::move(close_file).Cancel();
    std::unique_ptr<RunLock> lock(new RunLock(path, file));
    if (!locked) {
      lock->heartbeat_ = std::thread([held = lock.get(), pause = patience / kBeatsInPatience] {
        while (!held->released_.WaitForNotificationWithTimeout(absl::FromChrono(pause))) {
          futimens(held->file_, nullptr);
        }
      });
    }
    return lock;
  }
}

RunLock::~RunLock() {
  released_.Notify();
  if (heartbeat_.joinable()) heartbeat_.join();
  if (IsAt(file_, path_)) unlink(path_.c_str());
  close(file_);
}

absl::Status RunLock::Check() const {
  std::error_code ignored;
  return IsAt(file_, path_) || !fs::exists(path_, ignored) ? absl::OkStatus() : InUse(path_);
}

}  // namespace kstep
