// The lookahead policy: it scores each vertex as the first of the next k flips.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/graph/problem.h"
#include "common/policy/layout.h"
#include "common/policy/model.h"
#include "common/policy/states.h"

namespace kstep {

// A score for each row. It depends on nothing but the row's state and the weights: not on the rest
// of the batch, nor on the processor. Safe on any thread.
std::vector<float> ScoreRows(Shape shape, std::span<const float> weights, const States& states);

// Turns each state's scores into move probabilities. Where they are not finite, moves are even.
void Softmax(const States& states, std::span<float> scores);

// A trained network. Immutable, so threads may share one.
class LookaheadPolicy {
 public:
  // Checks that the model is of this kind and that its tensors fit together.
  static absl::StatusOr<LookaheadPolicy> FromModel(const Model& model);

  // What it was trained for. It has also learned every smaller k.
  int k() const { return k_; }
  bool exactly() const { return exactly_; }

  // An error unless it has learned this task.
  absl::Status CheckTask(int k, bool exactly) const;

  std::vector<float> ScoreRows(const States& states) const {
    return kstep::ScoreRows(shape_, weights_, states);
  }

  // A score for each vertex; −∞ for a frozen one. At least one vertex must be free.
  std::vector<float> ScoreVertices(const Problem& problem, std::span<const uint8_t> sides,
                                   std::span<const Vertex> frozen, int steps_left) const;

 private:
  Shape shape_;
  std::vector<float> weights_;
  int k_ = 0;
  bool exactly_ = false;
};

}  // namespace kstep
