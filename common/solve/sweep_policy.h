// The learned rule. A network looks at the kind of vertex, the graph and the progress of the run,
// and gives the coefficients that the kernel applies at every visit. The network runs a few
// thousand times in a solve, and the visits run billions of times.
#pragma once

#include <span>
#include <vector>

#include "common/policy/sweep_model.h"
#include "common/solve/rule.h"

namespace kstep {

static_assert(SweepShape::kOutputs == Coefficients::kCount);

// What the network sees of this kind of vertex, at `progress` through a run of about `sweeps`.
SweepShape::Inputs SweepInputs(const SweepGraph& swept, size_t kind, double progress,
                               double sweeps);

// Where training starts: follow the field, less the vertex's own echo in it, with some momentum.
std::vector<float> InitialSweepParameters(Random& random);

class SweepPolicy final : public Rule {
 public:
  // The graph and the parameters must outlive the policy.
  SweepPolicy(const SweepGraph& swept, std::span<const float> parameters);

  Stage At(double progress, double sweeps) override;

 private:
  const SweepGraph& swept_;
  const std::span<const float> parameters_;
  std::vector<Coefficients> coefficients_;  // By kind.
};

}  // namespace kstep
