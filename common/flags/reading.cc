#include "common/flags/reading.h"

#include <algorithm>

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/model/model_file.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(kstep::Format, format, kstep::Format::kAuto,
          "gset, dimacs, mtx, metis, edgelist, csv, tsv, matrix, coo or qubo; auto goes by the "
          "name and first lines");
ABSL_FLAG(
    kstep::ProblemKind, problem, kstep::ProblemKind::kMaxCut,
    "What a file's numbers mean: maxcut, qubo or ising. COO and .qubo files say it themselves");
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

FlagGroup ReadingFlags() {
  return {"Reading files",
          {"problem", "format", "duplicates", "weight_column", "vertex_columns", "header"}};
}

ReadOptions ReadOptionsFromFlags() { return *ParseReadOptions(GivenReadingFlags()); }

std::map<std::string, std::string> GivenReadingFlags() {
  std::map<std::string, std::string> texts;
  for (const std::string& name : ReadingFlags().flags) {
    if (FlagWasGiven(name)) texts[name] = absl::FindCommandLineFlag(name)->CurrentValue();
  }
  return texts;
}

absl::Status RefuseUnusedReadingFlags(const std::vector<Format>& formats) {
  if (formats.empty()) {
    std::vector<std::string> flags = ReadingFlags().flags;
    if (absl::GetFlag(FLAGS_problem) == ProblemKind::kMaxCut) std::erase(flags, "problem");
    return RefuseUnused(flags, "when no problem is read from a file");
  }
  if (std::ranges::any_of(formats, HasColumns)) return absl::OkStatus();
  std::vector<std::string> flags = {"vertex_columns"};
  if (std::ranges::count(formats, Format::kMatrix) == 0) flags.emplace_back("header");
  if (absl::GetFlag(FLAGS_weight_column) != "none") flags.emplace_back("weight_column");
  return RefuseUnused(flags, "on the format " + absl::UnparseFlag(formats[0]));
}

absl::StatusOr<Model> ReadModelFlag(const std::string& flag, const std::string& path) {
  if (path.empty()) return Invalid("--", flag, " is empty");
  bool from_run = false;
  KSTEP_ASSIGN_OR_RETURN(Model model, At("--" + flag, ReadModel(path, &from_run)));
  if (from_run) spdlog::info("using the model of {} at update {}", path, model.updates);
  return model;
}

}  // namespace kstep
