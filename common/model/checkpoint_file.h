// Checkpoint files, and the model that each holds.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "common/model/model_file.h"
#include "kstep/v1/checkpoint.pb.h"

namespace kstep {

inline constexpr FileKind kCheckpointFile = {"kstep checkpoint", 2};

// In a run's folder.
inline constexpr char kModelName[] = "model.kstep";
inline constexpr char kCheckpointName[] = "checkpoint.kstep";
inline constexpr char kPreviousCheckpointName[] = "checkpoint.previous.kstep";

// Errors are as Unseal's.
absl::StatusOr<v1::Checkpoint> DecodeCheckpoint(absl::string_view bytes);

// The model that the run would write if it ended at this checkpoint.
absl::StatusOr<Model> ModelOf(const v1::Checkpoint& checkpoint);

}  // namespace kstep
