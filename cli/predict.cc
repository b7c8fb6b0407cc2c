// `kstep predict`: the lookahead policy's move, for a file of queries or for one cut of a graph.
#include <algorithm>
#include <iostream>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "cli/policies.h"
#include "cli/query_flags.h"
#include "common/base/status.h"

ABSL_FLAG(bool, scores, false, "Give each vertex's score too; a frozen vertex has null");

namespace kstep {
namespace {

// Vertices stand as their numbers, or as their `names` if there are any.
absl::StatusOr<std::string> Predict(const Policies& policies, const OwnedQuery& query,
                                    const VertexNames* names) {
  KSTEP_ASSIGN_OR_RETURN(const LookaheadPolicy* policy,
                         policies.For(*query.graph, query.k, query.exactly));
  const std::vector<float> scores =
      policy->ScoreVertices(*query.graph, query.sides, query.frozen, query.k);
  const Vertex move = std::ranges::max_element(scores) - scores.begin();
  if (!std::isfinite(scores[move])) return Invalid("the model's scores are not finite");
  double odds = 0;
  for (const float score : scores) odds += std::exp(score - scores[move]);
  Json json = {{"move", names ? Json((*names)[move]) : Json(move)},
               {"gain", Number(Gain(*query.graph, query.sides, move))},
               {"probability", 1 / odds}};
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

absl::Status PredictQueries(const Policies& policies, const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const int threads, ThreadsFromFlag());
  Crew crew(threads);
  KSTEP_ASSIGN_OR_RETURN(const QueryFile file, QueryFileFromFlags(arguments, crew));
  std::vector<std::string> lines(file.queries.size());
  KSTEP_RETURN_IF_ERROR(
      crew.ForEach(lines.size(), [&](size_t i, Searcher&, const StopCheck&) -> absl::Status {
        absl::StatusOr<std::string> line = Predict(policies, file.queries[i], nullptr);
        if (!line.ok()) return At(file.Where(i), line.status());
        lines[i] = *std::move(line);
        return absl::OkStatus();
      }));
  for (const std::string& line : lines) std::cout << line;
  return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const Policies policies, Policies::FromFlag());
  if (!absl::GetFlag(FLAGS_queries).empty()) return PredictQueries(policies, arguments);
  KSTEP_RETURN_IF_ERROR(policies.AdoptSettings({"k", "exactly"}));
  KSTEP_ASSIGN_OR_RETURN(const NamedQuery named, GraphQueryFromFlags(arguments));
  KSTEP_ASSIGN_OR_RETURN(const std::string line, Predict(policies, named.query, &named.names));
  std::cout << line;
  return absl::OkStatus();
}

}  // namespace

Command PredictCommand() {
  return {.name = "predict",
          .summary = "Ask the lookahead policy which vertex to flip",
          .usage = {.synopsis = "kstep predict --queries=FILE | GRAPH --sides=FILE [FLAGS]",
                    .about = "Prints a line of JSON for each state: the policy's move, what that "
                             "flip gains, and the\nprobability that the policy gives it.",
                    .groups = {{"Policy", {"model"}},
                               {"A file of queries", {"queries", "threads"}},
                               {"One cut of a graph", {"sides", "k", "exactly", "frozen"}},
                               {"Output", {"scores", "json"}},
                               GraphFileFlags()},
                    .example = "kstep predict edges.csv --sides=sides.csv"},
          .run = Run};
}

}  // namespace kstep
