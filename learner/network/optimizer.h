// Torch's Adam or SGD, over one flat vector of weights on the CPU.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/settings/settings.h"

namespace kstep {

struct OptimizerState {
  int64_t steps = 0;
  std::vector<std::vector<float>> moments;  // Adam's two, once it has stepped. SGD has none.
};

class Optimizer {
 public:
  Optimizer(OptimizerKind kind, size_t parameters, const OptimizerState& state);
  ~Optimizer();

  // Returns the weights after one step down `gradient`.
  absl::StatusOr<std::vector<float>> Step(std::span<const float> weights,
                                          std::span<const float> gradient, double learning_rate);

  int64_t steps() const { return steps_; }
  OptimizerState state() const;

 private:
  struct Torch;
  std::unique_ptr<Torch> torch_;
  int64_t steps_;
};

}  // namespace kstep
