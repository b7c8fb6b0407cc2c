// Simulated annealing, with temperatures taken from the graph's own weights.
#pragma once

#include <cstdint>
#include <vector>

#include "common/solve/rule.h"

namespace kstep {

class Annealing final : public Rule {
 public:
  explicit Annealing(const SweepGraph& swept);

  Stage At(double progress, double sweeps) override;

 private:
  const SweepGraph& swept_;
  // Vertices of like scale that hang together cool on a schedule of their own.
  struct Region {
    // The scales of its vertices that freeze early and late.
    double strong = 1;
    double weak = 1;
  };
  std::vector<Region> regions_;  // The first is the whole graph, for vertices that are in no other.
  std::vector<uint32_t> region_of_;  // By position; empty if there is just the first.
  std::vector<int16_t> temperatures_;
};

}  // namespace kstep
