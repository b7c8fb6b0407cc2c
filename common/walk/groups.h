// Finds one-hot constraints from the couplings alone.
#pragma once

#include <cstdint>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// Disjoint sets of variables, in each of which a penalty lets at most one be on.
struct Groups {
  static constexpr uint32_t kNone = UINT32_MAX;

  std::vector<std::vector<Vertex>> members;
  // If set, the groups are the rows of a square that holds every variable, and whose columns are
  // one-hot too. members[row][column] is then the variable at that place.
  bool permutation = false;

  // For each variable, its group or kNone.
  std::vector<uint32_t> Index(Vertex variables) const;
};

// A group is a clique of at least three variables, joined by the strongest of their couplings.
// There are none unless they hold two thirds of the variables, and most of them can be filled.
Groups FindGroups(const Graph& graph);

}  // namespace kstep
