// `kstep predict`: the lookahead policy's move, for a file of queries or for one cut of a graph.
#include <iostream>
#include <map>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "cli/models.h"
#include "cli/query_flags.h"
#include "common/base/status.h"
#include "common/evaluation/predictor.h"

ABSL_FLAG(bool, scores, false, "Give each vertex's score too; a frozen vertex has null");

namespace kstep {
namespace {

// Vertices stand as their numbers, or as their `names` if there are any.
absl::StatusOr<std::string> Predict(const Predictor& predictor, const Query& query,
                                    const VertexNames* names) {
  KSTEP_ASSIGN_OR_RETURN(const Prediction prediction, predictor.Predict(query));
  const auto& [move, gain, scores, probabilities] = prediction;
  Json json = {{"move", names ? Json((*names)[move]) : Json(move)},
               {"gain", Number(gain)},
               {"probability", probabilities[move]}};
  if (absl::GetFlag(FLAGS_scores) && names) {
    // Sorted by name: an object that keeps its order takes linear time for each key.
    std::map<std::string, float> by_name;
    for (Vertex v = 0; v < scores.size(); ++v) by_name[(*names)[v]] = scores[v];
    json["scores"] = Json::object_t(by_name.begin(), by_name.end());
  } else if (absl::GetFlag(FLAGS_scores)) {
    json["scores"] = scores;
  }
  return json.dump() + "\n";
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const std::vector<NamedModel> models, LookaheadModelsFromFlags());
  if (models.size() > 1) return Invalid("give one --model, not ", models.size());
  const Predictor& predictor = models[0].predictor;
  if (!absl::GetFlag(FLAGS_queries).empty()) {
    KSTEP_ASSIGN_OR_RETURN(const QueryFile file, QueryFileFromFlags(arguments));
    return file.PrintAnswers(
        [&](const Query& query, const StopCheck&) { return Predict(predictor, query, nullptr); });
  }
  KSTEP_ASSIGN_OR_RETURN(const NamedQuery named, NamedQueryFromFlags(arguments, models[0].model));
  KSTEP_ASSIGN_OR_RETURN(const std::string line,
                         Predict(predictor, named.query.view(), &named.names));
  std::cout << line;
  return absl::OkStatus();
}

}  // namespace

Command PredictCommand() {
  return {.name = "predict",
          .summary = "Ask the lookahead policy which vertex to flip",
          .usage = {.synopsis = "kstep predict --queries=FILE | FILE --sides=FILE [FLAGS]",
                    .about = "Prints a line of JSON for each state: the policy's move, what that "
                             "flip gains, and the\nprobability that the policy gives it.",
                    .groups = {{"Policy", {"model", "network"}},
                               {"A file of queries", {"queries", "threads"}},
                               {"One state of a problem", {"sides", "k", "exactly", "frozen"}},
                               {"Output", {"scores", "json"}},
                               ReadingFlags()},
                    .example = "kstep predict edges.csv --sides=sides.csv"},
          .run = Run};
}

}  // namespace kstep
