// A network with the weights that it acts or learns with.
#pragma once

#include <span>

#include "common/policy/network.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

struct Policy {
  // Returns one state's loss, and replaces its scores by that loss's derivatives.
  using StateLoss = absl::FunctionRef<double(size_t state, std::span<float> scores)>;

  // The sum of the loss over the states, its gradient, and how many states there are.
  absl::StatusOr<v1::ShardGradient> Differentiate(const States& states, StateLoss loss) const;

  const Network& network;
  std::span<const float> weights;
};

}  // namespace kstep
