// What training and prediction need of a network. It knows nothing of losses, and holds no weights.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/policy/states.h"

namespace kstep {

struct NetworkInfo {
  std::string name;  // The class of a user's module. Empty for our own network.
  std::string code;  // A hash of that module's code.
  Layout layout;
};

// Is given the scores of the states from `first` up to `end`, and replaces each by the derivative
// of the loss with respect to it.
using LossDerivative = absl::FunctionRef<void(size_t first, size_t end, std::span<float> scores)>;

// Any number of threads may call it at once. The same arguments give the same bits. `weights` are
// the layout's tensors, end to end.
class Network {
 public:
  virtual ~Network() = default;

  virtual const NetworkInfo& info() const = 0;

  virtual absl::StatusOr<std::vector<float>> InitialWeights(uint64_t seed) const = 0;

  // A score for each row.
  virtual absl::StatusOr<std::vector<float>> Scores(std::span<const float> weights,
                                                    const States& states) const = 0;

  // Adds the gradient of a loss to `gradient`. It calls `derivative` on all the states, in order.
  virtual absl::Status AddGradient(std::span<const float> weights, const States& states,
                                   LossDerivative derivative, std::span<float> gradient) const = 0;
};

// Turns each state's scores into move probabilities. Where they are not finite, moves are even.
void Softmax(const States& states, std::span<float> scores);
void Softmax(std::span<float> scores);

}  // namespace kstep
