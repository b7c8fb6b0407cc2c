// The learned rule. A network looks at the kind of vertex, the graph and the progress of the run,
// and gives the coefficients that the kernel applies at every visit. The network runs a few
// thousand times in a solve, and the visits run billions of times.
#pragma once

#include <span>
#include <vector>

#include "common/policy/sweep_model.h"
#include "common/solve/rule.h"

namespace kstep {

class SweepPolicy final : public Rule, public SweepShape {
 public:
  static_assert(kOutputs == Coefficients::kCount);

  // For each parameter, its value in each replica. They differ only in training.
  using Weights = std::vector<PerReplica<float>>;
  static Weights Shared(std::span<const float> parameters);

  // Where training starts: follow the field, less the vertex's own echo in it, with noise
  // that fades.
  static std::vector<float> InitialParameters(Random& random);

  // The graph and the weights must outlive the policy.
  SweepPolicy(const SweepGraph& swept, const Weights& weights);

  void Prepare(double progress, double sweeps) override;
  void Sweep(Replicas& replicas) const override { replicas.Follow(coefficients_); }

 private:
  const SweepGraph& swept_;
  const Weights& weights_;
  std::vector<Coefficients> coefficients_;  // By kind.
};

}  // namespace kstep
