// A trained lookahead policy's move.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/search/search.h"

namespace kstep {

class LookaheadPolicy;
class Network;

struct Prediction {
  Vertex move = 0;                   // The first of those with the highest score.
  double gain = 0;                   // What that flip adds to the cut, or takes from the energy.
  std::vector<float> scores;         // For each vertex; −∞ if it is frozen.
  std::vector<float> probabilities;  // Their softmax.
};

// An error unless the scores are finite.
absl::StatusOr<Prediction> PredictionOf(const Query& query, std::vector<float> scores);

// Immutable, so threads may share one.
class Predictor {
 public:
  // With no model, each problem gets the built-in one that suits it. A model of a user's own
  // network needs that too.
  static absl::StatusOr<Predictor> Create(const Model* model = nullptr,
                                          std::shared_ptr<const Network> network = nullptr);

  // Checks the query. It is an error if the model has not learned that k and `exactly`.
  absl::StatusOr<Prediction> Predict(const Query& query) const;

  // Its scores alone, which may not be finite if the model has diverged.
  absl::StatusOr<std::vector<float>> Scores(const Query& query) const;

  // Those of each query. For a module, that takes far less time than one by one.
  absl::StatusOr<std::vector<std::vector<float>>> Scores(std::span<const Query> queries) const;

  // How many queries of this many vertices and edges to give that at once.
  size_t BatchSize(size_t query_size) const;

 private:
  const LookaheadPolicy& PolicyFor(const Query& query) const;

  std::shared_ptr<const LookaheadPolicy> own_;
};

// What the lookahead network sees of a state: a row for each vertex, of zeros if it is frozen.
absl::StatusOr<std::vector<float>> NetworkInputs(const Query& query, bool continuations = false);

}  // namespace kstep
