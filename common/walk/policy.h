// The walk policy: a small network that reads the problem's traits and the walk's experience, and
// sets the rule for the next moves. docs/walk.md lists its inputs and outputs.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/policy/walk_model.h"
#include "common/walk/walk.h"

namespace kstep {

using WalkInputs = std::array<float, WalkShape::kInputs>;

WalkInputs InputsOf(const Walk& walk, float progress, int64_t length);

// One pass through the network. The weights, which are WalkShape::kParameters, must outlive it.
class WalkPass {
 public:
  WalkPass(std::span<const float> weights, const WalkInputs& inputs);

  const WalkRule& rule() const { return rule_; }

  // Given the derivatives of a loss by the fields of rule(), adds those by the weights.
  void AddGradient(const WalkRule& derivatives, std::span<float> gradient) const;

 private:
  std::span<const float> weights_;
  std::array<float, WalkShape::kInputs + WalkShape::kHidden> units_;
  WalkRule rule_;
  WalkRule slopes_;  // Of each field, by its output.
};

// The weights must outlive the result.
Steering WalkPolicy(std::span<const float> weights);

// They give a plain tabu search with a little noise, whatever the inputs.
std::vector<float> InitialWalkWeights(Random& random);

}  // namespace kstep
