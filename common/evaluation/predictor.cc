#include "common/evaluation/predictor.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/graph/cut.h"
#include "common/model/built_in.h"
#include "common/policy/features.h"
#include "common/policy/lookahead.h"

namespace kstep {

namespace {

// Spreads `width` numbers for each free vertex over all the vertices.
std::vector<float> ByVertex(const Query& query, const float* rows, size_t width, float fill) {
  std::vector<bool> frozen(query.sides.size());
  for (const Vertex v : query.frozen) frozen[v] = true;
  std::vector<float> all(frozen.size() * width, fill);
  for (size_t v = 0; v < frozen.size(); ++v) {
    if (!frozen[v]) std::copy_n(std::exchange(rows, rows + width), width, &all[width * v]);
  }
  return all;
}

States StateOf(const Query& query) {
  States state;
  state.Add(*query.problem, query.sides, query.frozen, query.k);
  return state;
}

}  // namespace

absl::StatusOr<Predictor> Predictor::Create(const Model* model,
                                            std::shared_ptr<const Network> network) {
  Predictor predictor;
  if (model == nullptr) return predictor;
  KSTEP_ASSIGN_OR_RETURN(LookaheadPolicy policy,
                         LookaheadPolicy::FromModel(*model, std::move(network)));
  predictor.own_ = std::make_shared<LookaheadPolicy>(std::move(policy));
  return predictor;
}

const LookaheadPolicy& Predictor::PolicyFor(const Query& query) const {
  return own_ ? *own_ : BuiltInPolicy(LookaheadModelFor(*query.problem, query.k));
}

absl::StatusOr<std::vector<float>> Predictor::Scores(const Query& query) const {
  KSTEP_RETURN_IF_ERROR(Check(query));
  const LookaheadPolicy& policy = PolicyFor(query);
  KSTEP_RETURN_IF_ERROR(policy.CheckTask(query.k, query.exactly));
  KSTEP_ASSIGN_OR_RETURN(std::vector<float> scores, policy.Scores(StateOf(query)));
  if (query.frozen.empty()) return scores;
  return ByVertex(query, scores.data(), 1, -INFINITY);
}

absl::StatusOr<std::vector<std::vector<float>>> Predictor::Scores(
    std::span<const Query> queries) const {
  std::vector<std::vector<float>> each(queries.size());
  if (!own_ || !own_->is_module()) {
    for (size_t i = 0; i < queries.size(); ++i) {
      KSTEP_ASSIGN_OR_RETURN(each[i], Scores(queries[i]));
    }
    return each;
  }
  States states;
  for (const Query& query : queries) {
    KSTEP_RETURN_IF_ERROR(Check(query));
    KSTEP_RETURN_IF_ERROR(own_->CheckTask(query.k, query.exactly));
    states.Add(*query.problem, query.sides, query.frozen, query.k);
  }
  KSTEP_ASSIGN_OR_RETURN(const std::vector<float> scores, own_->Scores(states));
  for (size_t i = 0; i < queries.size(); ++i) {
    each[i] = ByVertex(queries[i], &scores[states.starts[i]], 1, -INFINITY);
  }
  return each;
}

size_t Predictor::BatchSize(size_t query_size) const {
  constexpr size_t kMostQueries = 200, kMostSize = 200'000;
  if (!own_ || !own_->is_module()) return 1;
  return std::clamp<size_t>(kMostSize / (query_size + 1), 1, kMostQueries);
}

absl::StatusOr<Prediction> Predictor::Predict(const Query& query) const {
  KSTEP_ASSIGN_OR_RETURN(std::vector<float> scores, Scores(query));
  return PredictionOf(query, std::move(scores));
}

absl::StatusOr<Prediction> PredictionOf(const Query& query, std::vector<float> given) {
  const Problem& problem = *query.problem;
  Prediction prediction = {.scores = std::move(given)};
  const std::vector<float>& scores = prediction.scores;
  const Vertex move = prediction.move = std::ranges::max_element(scores) - scores.begin();
  prediction.gain = problem.Improvement(Gain(problem.graph(), query.sides, move));
  double total = 0;
  prediction.probabilities.resize(scores.size());
  for (size_t v = 0; v < scores.size(); ++v) {
    total += prediction.probabilities[v] = std::exp(scores[v] - scores[move]);
  }
  if (!std::isfinite(total)) return Invalid("the model's scores are not finite");
  for (float& probability : prediction.probabilities) probability /= total;
  return prediction;
}

absl::StatusOr<std::vector<float>> NetworkInputs(const Query& query, bool continuations) {
  KSTEP_RETURN_IF_ERROR(Check(query));
  Features features;
  ComputeFeatures(StateOf(query), 0, 1, continuations, &features);
  return ByVertex(query, features.inputs.data(), features.inputs_per_row, 0);
}

}  // namespace kstep
