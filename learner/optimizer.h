// Muon, Adam or SGD, over one flat vector of weights.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/policy/model.h"
#include "common/settings/settings.h"

namespace kstep {

struct Optimizer {
  // Moves the weights one step down `gradient`.
  void Step(std::span<float> weights, std::span<const float> gradient, double learning_rate);

  OptimizerKind kind;
  Layout layout;
  int64_t steps = 0;
  std::vector<std::vector<float>> moments;  // Adam's two, once it has stepped. SGD has none.
};

}  // namespace kstep
