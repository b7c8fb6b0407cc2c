#include "cli/flags.h"

#include "common/base/status.h"

ABSL_FLAG(bool, json, false, "Print JSON");
ABSL_FLAG(uint64_t, seed, 1, "The seed of the random numbers");
ABSL_FLAG(int, k, 3, "How many flips to look ahead");
ABSL_FLAG(bool, exactly, false, "Flip exactly k vertices, and not at most k");
ABSL_FLAG(std::string, model, "",
          "A model file, a checkpoint or a run's folder, in place of the built-in model");
ABSL_FLAG(int, threads, 0, "How many threads to use; 0 means one for each core");
ABSL_FLAG(std::string, queries, "", "A file with one JSON query a line; - is standard input");
ABSL_FLAG(std::string, sides, "", "A partition file with the side of each variable of FILE");

namespace kstep {

absl::StatusOr<ProblemFile> ReadProblemArgument(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return Invalid("name a graph file, or - for standard input");
  if (arguments.size() > 1) return Invalid("name one graph file, not ", arguments.size());
  KSTEP_ASSIGN_OR_RETURN(const ReadOptions options, ReadOptionsFromFlags());
  KSTEP_ASSIGN_OR_RETURN(ProblemFile file, ReadProblem(arguments[0], options));
  KSTEP_RETURN_IF_ERROR(RefuseUnusedReadingFlags({file.format}));
  return file;
}

absl::StatusOr<std::optional<Model>> ModelFromFlag() {
  if (!FlagWasGiven("model")) return std::nullopt;
  return ReadModelFlag("model", absl::GetFlag(FLAGS_model));
}

}  // namespace kstep
