// States with the policy's move probabilities, and the choosing of the few worth learning from.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/work/policy.h"

namespace kstep {

struct ScoredStates {
  States states;
  std::vector<float> probabilities;  // For each row.

  // Sets the probabilities of all the states.
  absl::Status Score(const Policy& policy);
  void Add(const ScoredStates& from, size_t state);
};

// The places of the `count` lowest values, lowest first. Of equal values, the earlier wins.
std::vector<uint32_t> Lowest(std::span<const float> values, size_t count);

}  // namespace kstep
