#include "common/flags/reading.h"

#include "absl/flags/flag.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/model/model_file.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(kstep::Format, format, kstep::Format::kAuto,
          "gset, dimacs, mtx, metis, edgelist, csv, tsv, matrix, coo or qubo; auto goes by the "
          "name and first lines");
ABSL_FLAG(
    kstep::List<kstep::ProblemType>, problem, kstep::GraphDistribution().problems,
    "maxcut, qubo or ising: what a file's numbers mean, unless it says so itself. "
    "independent_set or bisection: the problem to pose on its graph. With no file: the random "
    "problems to draw, one or several of those or of assignment, colouring, counts, "
    "densest_subgraph, knapsack, portfolio, satisfaction and tour");
ABSL_FLAG(kstep::Duplicates, duplicates, kstep::Duplicates::kRefuse,
          "For an edge listed again, other than once each way with one weight: refuse, sum, first "
          "or max; sum_all adds up even those");
ABSL_FLAG(std::string, weight_column, "",
          "The heading, number or NetworkX attribute of the weights; none makes every weight 1");
ABSL_FLAG(std::vector<std::string>, vertex_columns, {},
          "The headings or numbers of the two columns that hold an edge's ends, as in from,to");
ABSL_FLAG(kstep::Header, header, kstep::Header::kAuto,
          "Whether a table's first row holds headings: yes, no or auto");

namespace kstep {

FlagGroup ReadingFlags() { return {"Reading files", {kReadOptions.begin(), kReadOptions.end()}}; }

absl::StatusOr<ReadOptions> ReadOptionsFromFlags() {
  return ParseReadOptions(FlagTexts(ReadingFlags().flags, FlagWasGiven));
}

absl::Status RefuseUnusedReadingFlags(const std::vector<Format>& formats) {
  return RefuseUnusedOptions(FlagTexts(ReadingFlags().flags, FlagWasTyped), formats);
}

absl::StatusOr<Model> ReadModelFlag(const std::string& flag, const std::string& path) {
  if (path.empty()) return Invalid("--", flag, " is empty");
  bool from_run = false;
  KSTEP_ASSIGN_OR_RETURN(Model model, At("--" + flag, ReadModel(path, &from_run)));
  if (from_run) spdlog::info("using the model of {} at update {}", path, model.updates);
  return model;
}

}  // namespace kstep
