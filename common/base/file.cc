#include "common/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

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

// Opening a name for one of our own descriptors would empty the file behind it, such as a log.
std::FILE* StandardStreamAt(const fs::path& path) {
  if (path == "/dev/stdout") return stdout;
  struct stat file, stream;
  if (stat(path.c_str(), &file) != 0) return nullptr;
  for (std::FILE* standard : {stdout, stderr}) {
    if (fstat(fileno(standard), &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return standard;
    }
  }
  return nullptr;
}

bool IsStream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || fs::equivalent(path.parent_path(), "/dev/fd", ignored);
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
  const bool exists = fs::exists(path, ignored);
  const fs::path target = exists ? fs::canonical(path, ignored) : path;
  const fs::path partial = target.string() + ".partial";
  const absl::Cleanup remove_partial = [&] { fs::remove(partial, ignored); };
  fs::remove(partial, ignored);
  KSTEP_RETURN_IF_ERROR(Write(partial, "wbxe", "", path));
  if (exists) {
    fs::permissions(partial, fs::status(target, ignored).permissions() | fs::perms::owner_write,
                    ignored);
  }
  KSTEP_RETURN_IF_ERROR(Write(partial, "abe", bytes, path));
  KSTEP_RETURN_IF_ERROR(SyncFile(partial));
  if (std::rename(partial.c_str(), target.c_str()) != 0) return FileError(path);
  return SyncFile(fs::absolute(target).parent_path());
}

absl::Status WriteOutput(const fs::path& path, absl::string_view bytes) {
  if (std::FILE* stream = StandardStreamAt(path)) {
    const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
    return whole && std::fflush(stream) == 0 ? absl::OkStatus() : FileError(path);
  }
  if (IsStream(path)) return AppendToFile(path, bytes);
  // A private copy goes first, where the folder allows one. It shows that there is room, and holds
  // the result if the process is killed while the file itself is half written.
  std::string copy = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(copy.data());
  if (descriptor < 0 && (errno == ENOSPC || errno == EDQUOT)) return FileError(path);
  if (descriptor < 0) return Write(path, "wbe", bytes, path);
  close(descriptor);
  const absl::Cleanup remove_copy = [&] { std::remove(copy.c_str()); };
  KSTEP_RETURN_IF_ERROR(Write(copy, "abe", bytes, path));
  if (Write(path, "wbe", bytes, path).ok()) return absl::OkStatus();
  std::remove(copy.c_str());  // There may be room for only one of the two.
  return Write(path, "wbe", bytes, path);
}

absl::Status CheckOutput(const fs::path& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  for (const std::string& input : inputs) {
    // Of a run's folder, the model and the checkpoints are read.
    const bool inside = path.extension() == ".kstep" &&
                        fs::equivalent(fs::absolute(path, error).parent_path(), input, error);
    if (inside || (fs::is_regular_file(path, error) &&
                   fs::equivalent(path, input == "-" ? "/dev/stdin" : input, error))) {
      return Invalid("it would overwrite ", input == "-" ? "standard input" : input);
    }
  }
  if (fs::is_directory(path, error)) return Invalid(path.string(), " is a folder");
  if (StandardStreamAt(path) != nullptr) return absl::OkStatus();
  if (fs::exists(path, error)) {
    return access(path.c_str(), W_OK) == 0 ? absl::OkStatus() : FileError(path);
  }
  // Only trying tells all the ways in which a new name can be bad.
  KSTEP_RETURN_IF_ERROR(AppendToFile(path, ""));
  fs::remove(fs::canonical(path, error), error);
  return absl::OkStatus();
}

absl::Status AppendToFile(const fs::path& path, absl::string_view bytes) {
  return Write(path, "abe", bytes, path);
}

absl::Status SyncFile(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(path);
  const absl::Cleanup close_file = [descriptor] { close(descriptor); };
  // Some network file systems cannot sync a folder.
  return fsync(descriptor) == 0 || errno == EINVAL ? absl::OkStatus() : FileError(path);
}

}  // namespace kstep
