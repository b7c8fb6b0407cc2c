// The network's inputs. All but the continuations cost one pass over the edges.
#pragma once

#include <cstdint>
#include <vector>

#include "common/policy/continuations.h"
#include "common/policy/states.h"

namespace kstep {

inline constexpr int kInputs = 22;

inline int CountInputs(bool continuations) { return kInputs + continuations * kContinuationInputs; }

// All is in units of the graph's typical weight, and bounded, so that one network can serve any
// scale and any degree.
struct Features {
  std::vector<uint32_t> starts;   // As in States.
  std::vector<uint32_t> offsets;  // As in States.
  int inputs_per_row = kInputs;
  std::vector<float> inputs;  // For each row, and for a few more, so that kernels can read blocks.
  // For each edge.
  std::vector<uint32_t> neighbors;  // Counted from the first row of all.
  std::vector<float> couplings;
  // The edge's part in its row's sum over positive couplings, or minus its part in the sum over
  // negative ones. The sums become means at high degree.
  std::vector<float> shares;

  size_t states() const { return starts.size() - 1; }
  size_t rows() const { return offsets.size() - 1; }
};

// Sets `features` to those of the states from `first` up to `end`.
void ComputeFeatures(const States& states, size_t first, size_t end, bool continuations,
                     Features* features);

}  // namespace kstep
