// Model files, and the sealed form that they share with checkpoints.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/policy/model.h"

namespace kstep {

struct FileKind {
  const char* name;
  uint32_t format_version;
};

// Wraps the payload with its kind, format version and checksum.
std::string Seal(FileKind kind, std::string payload);
// A damaged file is DATA_LOSS, and one from a later release is FAILED_PRECONDITION.
absl::StatusOr<std::string> Unseal(FileKind kind, absl::string_view bytes);

// Equal models give equal bytes.
std::string EncodeModel(const Model& model);
absl::StatusOr<Model> DecodeModel(absl::string_view bytes);

// Reads a model file, the model in a checkpoint, or the newest model in a run's folder, live or
// not. `from_run` is set to whether it was one of the last two. If there is no such file, `path`
// may name a built-in model. Errors name the file.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, bool* from_run = nullptr);

}  // namespace kstep
