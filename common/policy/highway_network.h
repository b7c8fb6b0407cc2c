// Our lookahead network, on the processor's vector units.
#pragma once

#include "common/policy/network.h"
#include "common/policy/shape.h"

namespace kstep {

// A row's score depends on nothing but its state and the weights: not on the rest of the batch, nor
// on the processor. No call fails.
class HighwayNetwork : public Network {
 public:
  explicit HighwayNetwork(Shape shape) : shape_(shape), info_{.layout = LayoutOf(shape)} {}

  const NetworkInfo& info() const override { return info_; }
  absl::StatusOr<std::vector<float>> InitialWeights(uint64_t seed) const override;
  absl::StatusOr<std::vector<float>> Scores(std::span<const float> weights,
                                            const States& states) const override;
  absl::Status AddGradient(std::span<const float> weights, const States& states,
                           LossDerivative derivative, std::span<float> gradient) const override;

 private:
  const Shape shape_;
  const NetworkInfo info_;
};

}  // namespace kstep
