// The flags of every program that reads problems and models from files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/formats/problem_file.h"
#include "common/policy/model.h"
#include "common/process/command_line.h"

namespace kstep {

FlagGroup ReadingFlags();

ReadOptions ReadOptionsFromFlags();

// The text of those that were given, by name, for ParseReadOptions.
std::map<std::string, std::string> GivenReadingFlags();

// Refuses the flags about columns if none of the files, which had these formats, has any.
absl::Status RefuseUnusedReadingFlags(const std::vector<Format>& formats);

// The model that a flag names. If that is a checkpoint or a run's folder, the log says from when.
absl::StatusOr<Model> ReadModelFlag(const std::string& flag, const std::string& path);

}  // namespace kstep
