// A graph with its penalties lowered to the least that keeps its optimum, so that they do not drown
// the objective.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "common/graph/graph.h"
#include "common/walk/groups.h"

namespace kstep {

// In order:
//  1. A Max-Cut graph's hub, which stands for a QUBO's linear terms, is pinned and becomes them.
//  2. The sides are swapped if the linear terms favour side 1, so that "on" is the rare side.
//  3. A one-hot group's reward for being filled is lowered until filling it only just always gains.
//  4. A pair's cost is lowered to the most that the weaker of the two could ever gain by being on.
class EasedGraph {
 public:
  // The graph must outlive the result.
  explicit EasedGraph(const Graph& graph);

  const Graph& graph() const { return eased_ ? *eased_ : original_; }
  const Groups& groups() const { return groups_; }
  // If it has one, its penalties are not lowered: that would spoil the pattern that shows it.
  bool has_equality() const { return has_equality_; }

  // The original's sides, as sides of graph().
  Sides Enter(Sides sides) const;
  // The reverse. It mends what a lowered penalty let through, so that the answer is worth at least
  // as much in the original, up to one constant. An optimum gives an optimum.
  Sides Leave(Sides sides) const;

 private:
  void PinHub();
  void Mirror();
  void LowerPenalties();

  const Graph& original_;
  std::optional<Graph> eased_;
  Groups groups_;
  std::optional<Vertex> hub_;
  bool has_equality_ = false;
  bool mirrored_ = false;
  std::vector<std::pair<Vertex, Vertex>> conflicts_;  // The lowered pairs, the weaker first.
  std::vector<std::pair<uint32_t, Vertex>> fillers_;  // The lowered groups, and who can fill each.
};

}  // namespace kstep
