// A trained lookahead policy's move.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/search/search.h"

namespace kstep {

class LookaheadPolicy;

struct Prediction {
  Vertex move = 0;                   // The first of those with the highest score.
  double gain = 0;                   // What that flip adds to the cut, or takes from the energy.
  std::vector<float> scores;         // For each vertex; −∞ if it is frozen.
  std::vector<float> probabilities;  // Their softmax.
};

// Immutable, so threads may share one.
class Predictor {
 public:
  // With no model, each problem gets the built-in one that suits it.
  static absl::StatusOr<Predictor> Create(const Model* model = nullptr);

  // Checks the query. It is an error if the model has not learned that k and `exactly`.
  absl::StatusOr<Prediction> Predict(const Query& query) const;

  // Its scores alone, which may not be finite if the model has diverged.
  absl::StatusOr<std::vector<float>> Scores(const Query& query) const;

 private:
  std::shared_ptr<const LookaheadPolicy> task_, general_;
};

// What the lookahead network sees of a state: a row for each vertex, of zeros if it is frozen.
absl::StatusOr<std::vector<float>> NetworkInputs(const Query& query);

}  // namespace kstep
