// The learned rule. A network looks at the kind of vertex, the graph and the progress of the run,
// and gives the coefficients that the kernel applies at every visit. The network runs a few
// thousand times in a solve, and the visits run billions of times.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/solve/rule.h"

namespace kstep {

class SweepPolicy final : public Rule {
 public:
  // One ReLU layer, and a linear layer on both its units and the inputs. The first input is 1.
  static constexpr int kInputs = 9;
  static constexpr int kHidden = 12;
  static constexpr int kHiddenWeights = kHidden * kInputs;
  static constexpr int kParameters = kHiddenWeights + Coefficients::kCount * (kInputs + kHidden);

  // For each parameter, its value in each replica. They differ only in training.
  using Weights = std::vector<PerReplica<float>>;
  static Weights Shared(std::span<const float> parameters);

  // Where training starts: follow the field, less the vertex's own echo in it, with noise
  // that fades.
  static std::vector<float> InitialParameters(Random& random);

  // The layout and the weights must outlive the policy.
  SweepPolicy(const Layout& layout, const Weights& weights);

  void Prepare(double progress, double sweeps) override;
  void Sweep(Replicas& replicas) const override { replicas.Follow(coefficients_); }

 private:
  const Layout& layout_;
  const Weights& weights_;
  std::vector<Coefficients> coefficients_;  // By kind.
};

// A model's tensors, and back. SweepParameters checks that the model is a sweep policy.
std::vector<Tensor> SweepTensors(std::span<const float> parameters);
absl::StatusOr<std::vector<float>> SweepParameters(const Model& model);

}  // namespace kstep
