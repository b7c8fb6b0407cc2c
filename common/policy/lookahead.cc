#include "common/policy/lookahead.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/numbers.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/policy/features.h"
#include "common/policy/forward.h"

namespace kstep {
namespace {

// Small states go through the layers together, about as many rows as stay in the nearest cache.
constexpr uint32_t kChunkRows = 160;

}  // namespace

std::vector<float> ScoreRows(Shape shape, std::span<const float> weights, const States& states) {
  KSTEP_CHECK(weights.size() == CountWeights(shape));
  std::vector<const float*> tensors;
  for (const Slot& slot : Slots(shape)) tensors.push_back(&weights[slot.offset]);
  const Parameters<const float*> parameters = Arrange(tensors);

  thread_local Features features;
  thread_local std::vector<float> scratch;
  std::vector<float> scores(states.rows());
  for (size_t first = 0, end = 0; first < states.size(); first = end) {
    ++end;
    while (end < states.size() && states.starts[end + 1] - states.starts[first] <= kChunkRows)
      ++end;
    ComputeFeatures(states, first, end, &features);
    Forward(parameters, shape.width, features, scratch, &scores[states.starts[first]]);
  }
  return scores;
}

void Softmax(const States& states, std::span<float> scores) {
  for (size_t state = 0; state < states.size(); ++state) {
    const std::span<float> moves = states.Of(state, scores);
    const float highest = *std::ranges::max_element(moves);
    float total = 0;
    // The floor keeps the products clear of denormal numbers, which are slow.
    for (float& move : moves) total += move = std::exp(std::max(move - highest, -60.0f));
    for (float& move : moves) move = std::isfinite(total) ? move / total : 1.0f / moves.size();
  }
}

absl::StatusOr<LookaheadPolicy> LookaheadPolicy::FromModel(const Model& model) {
  if (model.policy != PolicyKind::kLookahead) {
    return Invalid("this is a ", absl::UnparseFlag(model.policy), " model, not a lookahead model");
  }
  const auto setting = [&](const std::string& name) {
    return model.settings.contains(name) ? model.settings.at(name) : "";
  };
  LookaheadPolicy policy;
  Shape& shape = policy.shape_;
  policy.weights_ = model.Weights();
  if (!absl::SimpleAtoi(setting("k"), &policy.k_) ||
      !absl::SimpleAtob(setting("exactly"), &policy.exactly_) ||
      !absl::SimpleAtoi(setting("width"), &shape.width) ||
      !absl::SimpleAtoi(setting("layers"), &shape.layers) || policy.k_ < 1 ||
      !Fits(shape, policy.weights_.size()) || ToTensors(shape, policy.weights_) != model.tensors) {
    return Invalid("the model's tensors do not fit its settings");
  }
  return policy;
}

absl::Status LookaheadPolicy::CheckTask(int k, bool exactly) const {
  // One flip is the same task under both rules.
  if (k >= 1 && k <= k_ && (exactly == exactly_ || k == 1)) return absl::OkStatus();
  return Invalid("the model was trained for k from 1 to ", k_, exactly_ ? " with" : " without",
                 " `exactly`, not for k = ", k, exactly ? " with" : " without",
                 " it; the learner can train one for that");
}

std::vector<float> LookaheadPolicy::ScoreVertices(const Problem& problem,
                                                  std::span<const uint8_t> sides,
                                                  std::span<const Vertex> frozen,
                                                  int steps_left) const {
  thread_local States state;
  state.Clear();
  state.Add(problem, sides, frozen, steps_left);
  const std::vector<float> rows = ScoreRows(state);
  std::vector<float> scores(problem.variables());
  for (const Vertex v : frozen) scores[v] = -std::numeric_limits<float>::infinity();
  size_t row = 0;
  for (float& score : scores) {
    if (score == 0) score = rows[row++];
  }
  return scores;
}

}  // namespace kstep
