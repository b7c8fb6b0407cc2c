#include "cli/prediction_file.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "common/base/lines.h"
#include "common/base/status.h"
#include "nlohmann/json.hpp"

namespace kstep {
namespace {

using Json = nlohmann::json;

// One for each vertex. Scores win over a move, since they show ties.
absl::StatusOr<std::vector<double>> ScoresOf(const Json& json, const std::vector<bool>& is_frozen) {
  std::vector<double> scores(is_frozen.size());
  if (json.contains("scores")) {
    const Json& given = json["scores"];
    if (!given.is_array() || given.size() != scores.size()) {
      return Invalid("\"scores\" must list one for each of the ", scores.size(), " vertices");
    }
    for (size_t v = 0; v < scores.size(); ++v) {
      if (!given[v].is_number() && !given[v].is_null()) return Invalid("a score is no number");
      scores[v] =
          given[v].is_null() ? -std::numeric_limits<double>::infinity() : given[v].get<double>();
    }
    return scores;
  }
  if (!json.contains("move")) return Invalid("expected {\"move\": vertex} or {\"scores\": [...]}");
  const double move = json["move"].is_number() ? json["move"].get<double>() : -1;
  if (move < 0 || move >= scores.size() || move != std::trunc(move)) {
    return Invalid("\"move\" must be a vertex from 0 to ", scores.size() - 1);
  }
  if (is_frozen[move]) return Invalid("\"move\" is a frozen vertex");
  scores[move] = 1;
  return scores;
}

absl::StatusOr<std::vector<double>> ParsePrediction(absl::string_view line,
                                                    const OwnedQuery& query) {
  const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) {
    return Invalid("is not one JSON object (JSON has no NaN or Infinity: a masked score is null)");
  }
  std::vector<bool> is_frozen(query.problem->variables());
  for (const Vertex v : query.frozen) is_frozen[v] = true;
  KSTEP_ASSIGN_OR_RETURN(std::vector<double> scores, ScoresOf(json, is_frozen));
  for (size_t v = 0; v < scores.size(); ++v) {
    if (!is_frozen[v] && std::isfinite(scores[v])) return scores;
  }
  return Invalid("every free vertex is masked");
}

}  // namespace

absl::StatusOr<std::vector<std::vector<double>>> ReadPredictionFile(const std::string& path,
                                                                    const QueryFile& queries) {
  KSTEP_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  std::vector<std::vector<double>> predictions;
  size_t count = 0;
  for (Lines lines(text); lines.Next();) {
    if (absl::StripAsciiWhitespace(lines.line()).empty() || ++count > queries.queries.size()) {
      continue;
    }
    auto scores = ParsePrediction(lines.line(), queries.queries[count - 1]);
    if (!scores.ok()) {
      return At(absl::StrCat(ShownPath(path), ": line ", lines.number()), scores.status());
    }
    predictions.push_back(*std::move(scores));
  }
  if (count == queries.queries.size()) return predictions;
  return Invalid(ShownPath(path), ": it has ", count, " predictions, for ", queries.queries.size(),
                 " queries");
}

}  // namespace kstep
