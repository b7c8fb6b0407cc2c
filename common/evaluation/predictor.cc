#include "common/evaluation/predictor.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/graph/cut.h"
#include "common/model/built_in.h"
#include "common/policy/features.h"
#include "common/policy/lookahead.h"

namespace kstep {

absl::StatusOr<Predictor> Predictor::Create(const Model* model) {
  KSTEP_ASSIGN_OR_RETURN(LookaheadPolicy general,
                         LookaheadPolicy::FromModel(model ? *model : BuiltInModel(kGeneralModel)));
  Predictor predictor;
  predictor.task_ = predictor.general_ = std::make_shared<LookaheadPolicy>(std::move(general));
  if (model != nullptr) return predictor;
  KSTEP_ASSIGN_OR_RETURN(LookaheadPolicy task,
                         LookaheadPolicy::FromModel(BuiltInModel(kTaskModel)));
  predictor.task_ = std::make_shared<LookaheadPolicy>(std::move(task));
  return predictor;
}

absl::StatusOr<std::vector<float>> Predictor::Scores(const Query& query) const {
  KSTEP_RETURN_IF_ERROR(Check(query));
  const LookaheadPolicy& policy =
      LookaheadModelFor(*query.problem) == kTaskModel ? *task_ : *general_;
  KSTEP_RETURN_IF_ERROR(policy.CheckTask(query.k, query.exactly));
  return policy.ScoreVertices(*query.problem, query.sides, query.frozen, query.k);
}

absl::StatusOr<Prediction> Predictor::Predict(const Query& query) const {
  const Problem& problem = *query.problem;
  Prediction prediction;
  KSTEP_ASSIGN_OR_RETURN(prediction.scores, Scores(query));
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

absl::StatusOr<std::vector<float>> NetworkInputs(const Query& query) {
  KSTEP_RETURN_IF_ERROR(Check(query));
  States state;
  state.Add(*query.problem, query.sides, query.frozen, query.k);
  Features features;
  ComputeFeatures(state, 0, 1, &features);
  std::vector<bool> frozen(query.sides.size());
  for (const Vertex v : query.frozen) frozen[v] = true;
  std::vector<float> inputs(frozen.size() * kInputs);
  for (size_t v = 0, row = 0; v < frozen.size(); ++v) {
    if (!frozen[v]) std::copy_n(&features.inputs[kInputs * row++], kInputs, &inputs[kInputs * v]);
  }
  return inputs;
}

}  // namespace kstep
