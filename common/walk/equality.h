// Finds a linear equality over most of the variables, such as a fixed count or a knapsack's
// capacity.
#pragma once

#include <optional>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// The penalty ½ (Σ load(v) x(v) − capacity)². It gives every pair the cost load(u) load(v).
struct Equality {
  std::vector<double> loads;  // Of either sign, and 0 for a variable that it leaves out.
  double capacity = 0;
};

// The penalty that explains most of the couplings among over half the variables, if there is one.
std::optional<Equality> FindEquality(const Graph& graph);

}  // namespace kstep
