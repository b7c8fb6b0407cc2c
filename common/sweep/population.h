// The cuts that a run ends with.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/graph/graph.h"
#include "common/sweep/lanes.h"

namespace kstep {

struct Population {
  std::vector<uint32_t> sides;  // For each vertex, bit r is its side in replica r.
  PerReplica<double> cuts = {};
  int size = kReplicas;  // Later replicas are absent.

  Sides SidesOf(int replica) const;

  // The replicas, from the largest cut down.
  std::vector<int> Ranking() const;

  // Adds the replicas of another, for which there must be room.
  void Append(const Population& other);

  // Sets the cuts from the sides.
  void Count(const Graph& graph);
};

}  // namespace kstep
