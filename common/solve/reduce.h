// Smaller graphs that stand for larger ones.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/graph.h"

namespace kstep {

// Like Graph's constructor, but repeated edges are added up, and dropped where they cancel.
Graph SumEdges(Vertex vertices, std::vector<Edge> edges);

// Removes vertices whose best side can be settled afterwards, with no loss: those of degree 3 or
// less, and those with one edge as heavy as all their others. Edges among their neighbours stand
// in for them, so that every cut of the core differs from its expansion by one constant, or less
// than that where the expansion can do better, and a best cut of the core expands to a best cut.
class Reduction {
 public:
  // The graph must outlive the reduction. Each pass takes linear time; they end early when one
  // would remove too little to pay for itself, or when `go_on` says no.
  explicit Reduction(
      const Graph& graph, const std::function<bool()>& go_on = [] { return true; });

  const Graph& core() const { return kept_.size() == graph_.vertices() ? graph_ : core_; }

  // A cut of the whole graph, with each removed vertex on its best side.
  Sides Expand(std::span<const uint8_t> core_sides) const;

  // The core's part of a cut of the whole graph.
  Sides Restrict(std::span<const uint8_t> sides) const;

 private:
  bool RemoveSome();

  const Graph& graph_;
  Graph core_;
  std::vector<Vertex> kept_;  // For each vertex of the core, its number in the whole graph.
  // The edges that each removed vertex `u` had when it went, in order of removal.
  std::vector<Edge> removed_;
};

}  // namespace kstep
