#include "common/base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "common/base/status.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

// Errors name `shown`, the file that the user knows of.
absl::Status Write(const fs::path& path, const char* mode, absl::string_view bytes,
                   const fs::path& shown) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return FileError(shown);
  absl::Status status;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) status = FileError(shown);
  if (std::fclose(file) != 0) status.Update(FileError(shown));
  return status;
}

}  // namespace

absl::Status FileError(const fs::path& path) { return absl::ErrnoToStatus(errno, path.string()); }

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError(path);
  const absl::Cleanup close_file = [file] { std::fclose(file); };
  std::string bytes;
  char buffer[1 << 16];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file)) {
    bytes.append(buffer, count);
    if (bytes.size() > max_bytes) {
      return Invalid(path.string(), ": larger than the limit of ", max_bytes, " bytes");
    }
  }
  if (std::ferror(file)) return FileError(path);
  return bytes;
}

absl::Status WriteFileAtomically(const fs::path& path, absl::string_view bytes) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return Write(path, "wbe", bytes, path);
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path, ignored) : path;
  const fs::path partial = target.string() + ".partial";
  const absl::Cleanup remove_partial = [&] { fs::remove(partial, ignored); };
  KSTEP_RETURN_IF_ERROR(Write(partial, "wbe", bytes, path));
  KSTEP_RETURN_IF_ERROR(SyncFile(partial));
  if (std::rename(partial.c_str(), target.c_str()) != 0) return FileError(path);
  return SyncFile(fs::absolute(target).parent_path());
}

absl::Status AppendToFile(const fs::path& path, absl::string_view bytes) {
  return Write(path, "abe", bytes, path);
}

absl::Status SyncFile(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(path);
  const absl::Cleanup close_file = [descriptor] { close(descriptor); };
  return fsync(descriptor) == 0 ? absl::OkStatus() : FileError(path);
}

}  // namespace kstep
