// `kstep evaluate`: how often a policy's move is optimal, beside greedy's.
#include "common/evaluation/evaluate.h"

#include <iostream>

#include "cli/command.h"
#include "cli/draw_flags.h"
#include "cli/flags.h"
#include "cli/models.h"
#include "cli/prediction_file.h"
#include "cli/query_flags.h"
#include "common/base/text_file.h"

ABSL_FLAG(std::string, predictions, "",
          "Another model's answers to --queries: one {\"move\": vertex} or {\"scores\": [...]} a "
          "line");

namespace kstep {
namespace {

constexpr int64_t kRandomGraphStates = 10'000;

// The first model's task is the default.
absl::StatusOr<NamedReports> EvaluateDrawn(const std::vector<NamedModel>& models,
                                           const std::vector<std::string>& files) {
  DrawOptions defaults;
  if (files.empty()) defaults.count = kRandomGraphStates;
  if (models[0].model) KSTEP_RETURN_IF_ERROR(AdoptTask(*models[0].model, defaults));
  KSTEP_ASSIGN_OR_RETURN(const DrawOptions options, DrawOptionsFromFlags(files, defaults));
  std::vector<Predictor> predictors;
  for (const NamedModel& each : models) predictors.push_back(each.predictor);
  KSTEP_ASSIGN_OR_RETURN(const std::vector<AccuracyReport> reports,
                         Compare(predictors, options, absl::GetFlag(FLAGS_threads)));
  NamedReports named;
  for (size_t i = 0; i < models.size(); ++i) named.emplace_back(models[i].name, reports[i]);
  return named;
}

absl::StatusOr<AccuracyReport> EvaluateQueries(const Predictor& predictor,
                                               const std::vector<std::string>& files) {
  KSTEP_ASSIGN_OR_RETURN(const QueryFile file, QueryFileFromFlags(files));
  if (file.queries.empty()) return Invalid(ShownPath(file.path), ": it holds no queries");
  std::vector<std::vector<double>> predictions;
  if (FlagWasGiven("predictions")) {
    const std::string path = absl::GetFlag(FLAGS_predictions);
    if (path.empty()) return Invalid("--predictions is empty");
    if (FlagWasGiven("model")) return Invalid("give --predictions or --model, not both");
    KSTEP_ASSIGN_OR_RETURN(predictions, ReadPredictionFile(path, file));
  }
  const auto scores = [&](size_t i) -> absl::StatusOr<std::vector<double>> {
    if (!predictions.empty()) return predictions[i];
    KSTEP_ASSIGN_OR_RETURN(const auto own, predictor.Scores(file.queries[i].view()));
    return std::vector<double>(own.begin(), own.end());
  };
  return Evaluate(
      file.queries, scores, [&](size_t i) { return file.Where(i); }, absl::GetFlag(FLAGS_seed),
      absl::GetFlag(FLAGS_threads));
}

absl::Status Run(const std::vector<std::string>& arguments) {
  const bool has_queries = FlagWasGiven("queries");
  if (FlagWasGiven("predictions") && !has_queries) {
    return Invalid("--predictions needs the --queries that they answer");
  }
  KSTEP_ASSIGN_OR_RETURN(const std::vector<NamedModel> models, LookaheadModelsFromFlags());
  NamedReports reports(1);
  if (!has_queries) {
    KSTEP_ASSIGN_OR_RETURN(reports, EvaluateDrawn(models, arguments));
  } else if (models.size() == 1) {
    KSTEP_ASSIGN_OR_RETURN(reports[0].second, EvaluateQueries(models[0].predictor, arguments));
  } else {
    return Invalid("--queries takes one --model; several are compared on drawn states");
  }
  const bool json = absl::GetFlag(FLAGS_json);
  std::cout << (reports.size() > 1 ? (json ? ComparisonJson : ComparisonTable)(reports)
                                   : (json ? AccuracyJson : AccuracyTable)(reports[0].second));
  return absl::OkStatus();
}

}  // namespace

Command EvaluateCommand() {
  return {
      .name = "evaluate",
      .summary = "Measure how often a policy's move is optimal",
      .usage = {.synopsis = "kstep evaluate [FILE_OR_FOLDER...] [FLAGS]",
                .about =
                    "Reports the share of states whose top-scored move is in a best set of k "
                    "flips, beside greedy's.\nIt draws --count states of each kind on each "
                    "FILE, or else 10000 on unseen random graphs.\nWith --model, the task "
                    "and the random graphs default to those that it was trained on.\nWith several, "
                    "as in --model=a=runs/1,b=runs/2, it compares each with the first.",
                .groups = {{"Policy", {"model", "network", "k", "exactly"}},
                           {"States", {"count", "seed"}},
                           DistributionFlags(),
                           {"Given states", {"queries", "predictions"}},
                           {"Output", {"json", "threads"}},
                           ReadingFlags()},
                .example = "kstep evaluate --model=runs/1/model.kstep examples/graph.txt"},
      .run = Run};
}

}  // namespace kstep
