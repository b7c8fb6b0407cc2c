// Simulated annealing, with temperatures taken from the graph's own weights.
#pragma once

#include <cstdint>
#include <vector>

#include "common/solve/rule.h"

namespace kstep {

class Annealing final : public Rule {
 public:
  explicit Annealing(const Layout& layout);

  void Prepare(double progress, double sweeps) override;
  void Sweep(Replicas& replicas) const override { replicas.Anneal(temperatures_); }

 private:
  const Layout& layout_;
  // The scales of the vertices that freeze early and late.
  double strong_ = 1;
  double weak_ = 1;
  std::vector<int16_t> temperatures_;
};

}  // namespace kstep
