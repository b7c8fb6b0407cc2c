#include "cli/draw_flags.h"

#include "absl/flags/reflection.h"
#include "cli/flags.h"
#include "common/base/status.h"

ABSL_FLAG(int64_t, count, kstep::DrawOptions().count, "How many states to draw");
ABSL_FLAG(kstep::List<kstep::Family>, family, kstep::GraphDistribution().families,
          kstep::kFamilyHelp);
ABSL_FLAG(kstep::Range<int>, nodes, kstep::GraphDistribution().nodes, kstep::kNodesHelp);
ABSL_FLAG(kstep::Range<double>, p, kstep::GraphDistribution().p, kstep::kProbabilityHelp);
ABSL_FLAG(kstep::Range<double>, degree, kstep::GraphDistribution().degree, kstep::kDegreeHelp);
ABSL_FLAG(kstep::List<kstep::Weights>, weights, kstep::GraphDistribution().weights,
          kstep::kWeightsHelp);

namespace kstep {

FlagGroup DistributionFlags() {
  FlagGroup group = {"Random graphs", {kDistributionOptions.begin(), kDistributionOptions.end()}};
  std::erase(group.flags, "problem");  // It is among the flags for reading.
  return group;
}

absl::StatusOr<DrawOptions> DrawOptionsFromFlags(const std::vector<std::string>& files,
                                                 DrawOptions defaults) {
  DrawOptions options = std::move(defaults);
  options.seed = absl::GetFlag(FLAGS_seed);
  if (FlagWasGiven("count")) options.count = absl::GetFlag(FLAGS_count);
  if (FlagWasGiven("k")) options.k = absl::GetFlag(FLAGS_k);
  if (FlagWasGiven("exactly")) options.exactly = absl::GetFlag(FLAGS_exactly);
  GraphDistribution& distribution = options.source.distribution;
  for (const char* name : kDistributionOptions) {
    if (!FlagWasGiven(name)) continue;
    KSTEP_RETURN_IF_ERROR(
        SetOption(distribution, name, absl::FindCommandLineFlag(name)->CurrentValue()));
  }
  for (const std::string& name : DistributionFlags().flags) {
    if (!files.empty()) {
      KSTEP_RETURN_IF_ERROR(RefuseUnused({name}, "on files: it is for random graphs"));
    } else if (!UsesOption(distribution, name)) {
      KSTEP_RETURN_IF_ERROR(RefuseUnused(
          {name}, name == "weights" ? "with --problem=" + absl::UnparseFlag(distribution.problems)
                                    : "with --family=" + absl::UnparseFlag(distribution.families)));
    }
  }
  std::vector<Format> formats;
  KSTEP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ProblemFilesAt(files));
  for (const std::string& path : paths) {
    KSTEP_ASSIGN_OR_RETURN(const ReadOptions reading, ReadOptionsFromFlags());
    KSTEP_ASSIGN_OR_RETURN(ProblemFile file, ReadProblem(path, reading));
    formats.push_back(file.format);
    KSTEP_RETURN_IF_ERROR(
        AddProblem(std::make_shared<const Problem>(std::move(file.problem)), path, options));
  }
  KSTEP_RETURN_IF_ERROR(RefuseUnusedReadingFlags(formats));
  KSTEP_RETURN_IF_ERROR(Check(options));
  return options;
}

}  // namespace kstep
