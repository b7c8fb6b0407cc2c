// The flags of every program that reads problems and models from files.
#pragma once

#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "common/formats/problem_file.h"
#include "common/graph/generate.h"
#include "common/policy/model.h"
#include "common/process/command_line.h"

ABSL_DECLARE_FLAG(kstep::List<kstep::ProblemType>, problem);

namespace kstep {

FlagGroup ReadingFlags();

absl::StatusOr<ReadOptions> ReadOptionsFromFlags();

// Refuses the flags about columns if none of the files, which had these formats, has any. With
// no files, it refuses all but --problem, which then chooses random problems.
absl::Status RefuseUnusedReadingFlags(const std::vector<Format>& formats);

// The model that a flag names. If that is a checkpoint or a run's folder, the log says from when.
absl::StatusOr<Model> ReadModelFlag(const std::string& flag, const std::string& path);

}  // namespace kstep
