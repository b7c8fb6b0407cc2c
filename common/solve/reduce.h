// Smaller graphs that stand for larger ones.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/graph.h"

namespace kstep {

// Removes vertices whose best side can be settled afterwards, with no loss: those of degree 3 or
// less, and those with one edge as heavy as all their others. A linear term counts as an edge to a
// vertex that stays on side 0. Edges among their neighbours stand in for them, so that every cut of
// the core differs from its expansion by one constant, or less than that where the expansion can do
// better, and a best cut of the core expands to a best cut.
template <typename Weight>
class Reduction {
 public:
  // Says whether to make a pass over `core` that would remove this share of its vertices.
  using GoOn = std::function<bool(const BasicGraph<Weight>& core, double share)>;

  // The graph must outlive the reduction. Each pass takes linear time. They end when one would
  // remove too little to pay for itself, so together they take linear time too.
  explicit Reduction(const BasicGraph<Weight>& graph, const GoOn& go_on = {});

  const BasicGraph<Weight>& core() const {
    return kept_.size() == graph_.vertices() ? graph_ : core_;
  }

  // Whether nothing was rounded, given that the graph's own weights are whole numbers.
  bool IsExact() const;

  // A cut of the whole graph, with each removed vertex on its best side.
  Sides Expand(std::span<const uint8_t> core_sides) const;

  // The core's part of a cut of the whole graph.
  Sides Restrict(std::span<const uint8_t> sides) const;

 private:
  bool RemoveSome(const GoOn& go_on);

  const BasicGraph<Weight>& graph_;
  BasicGraph<Weight> core_;
  std::vector<Vertex> kept_;  // For each vertex of the core, its number in the whole graph.
  // The edges that each removed vertex `u` had when it went, in order of removal.
  std::vector<BasicEdge<Weight>> removed_;
  int halvings_ = 0;        // The passes that halved weights.
  bool truncated_ = false;  // Whether a half of a whole Weight lost its fraction.
};

}  // namespace kstep
