// Tells a problem's penalties from its objective, where they are far larger, so that they can be
// softened. Unlike easing, that may move the optimum: whoever searches must check the answer.
#pragma once

#include <optional>
#include <span>

#include "common/graph/graph.h"

namespace kstep {

// In the QUBO of fields.h, every term is a whole number of penalties plus a small rest.
class PenaltySplit {
 public:
  // Nothing if there is no such split, or if the rests are all 0. The graph must outlive it.
  static std::optional<PenaltySplit> Find(const Graph& graph);

  double penalty() const { return penalty_; }
  double largest_rest() const { return largest_rest_; }

  // The same problem with that in place of penalty().
  Graph With(double penalty) const;

  // The least penalty under which no flip that pays one more would gain.
  double LeastThatHolds(const Sides& sides) const;

  // How many penalties these sides pay, up to a constant.
  double Violations(std::span<const uint8_t> sides) const;

 private:
  PenaltySplit(const Graph& graph, double penalty);

  const Graph* graph_;
  double penalty_;
  double largest_rest_ = 0;
};

}  // namespace kstep
