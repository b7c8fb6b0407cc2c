// The user's graphs, split into those to train on and those held out.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/problem_file.h"
#include "common/settings/settings.h"

namespace kstep {

struct OwnGraphs {
  std::vector<Problem> training;
  std::vector<std::string> training_encoded;
  std::vector<std::string> training_hashes;
  std::vector<Problem> validation;    // The training graphs, if none is held out.
  std::vector<std::string> held_out;  // Their files.
  std::string hash;                   // Of them all. Empty if there are none.
  std::vector<Format> formats;
};

// A folder stands for the files in it. The result depends on the graphs alone: not on their files'
// names or order, nor on copies, which would otherwise be both trained on and held out.
absl::StatusOr<OwnGraphs> ReadOwnGraphs(const std::vector<std::string>& paths,
                                        const ReadOptions& options, const Settings& settings);

}  // namespace kstep
