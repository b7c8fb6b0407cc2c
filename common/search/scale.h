// The choice of fixed point, and with it the rule for ties.
#pragma once

#include "absl/status/statusor.h"
#include "common/search/problem.h"
#include "common/search/search.h"

namespace kstep::search {

// A double holds every whole number up to this. Larger ones count as real.
inline constexpr double kLargestWhole = 0x1p53;

// Whole numbers stay as they are and tie only when equal. Others get all the bits that sets of k
// vertices leave. Numbers too large to add up are an error.
absl::StatusOr<Scale> ChooseScale(const Landscape& landscape, int k);

}  // namespace kstep::search
