// Exact labels for a batch of states.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/states.h"
#include "common/search/search.h"

namespace kstep {

struct Labels {
  std::vector<uint8_t> optimal;      // For each row, whether it is an optimal first move.
  std::vector<double> improvements;  // For each state, the best that its steps left can gain.
};

absl::StatusOr<Labels> LabelStates(const States& states, bool exactly, const StopCheck& stop = {});

}  // namespace kstep
