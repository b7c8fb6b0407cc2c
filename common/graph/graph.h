// The one form that every problem takes inside: put each vertex on side 0 or 1, so as to maximize
//
//     value = Σ weight(u, v) over the edges between the sides + Σ linear(v) over the vertices on
//     side 1
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kstep {

using Vertex = uint32_t;

// For each vertex, its side: 0 or 1.
using Sides = std::vector<uint8_t>;
// Where only some vertices are given a side, that of the others.
inline constexpr uint8_t kFree = 2;

template <typename Weight>
struct BasicEdge {
  Vertex u;
  Vertex v;
  Weight weight = 1;
};

// Undirected and immutable, with no loops and no repeated edges. Neighbours are sorted, so that
// sums do not depend on the order of the edges given. Weights are doubles, except in proofs
// (exact.h).
template <typename Weight>
class BasicGraph {
 public:
  BasicGraph() = default;

  // The caller has checked that every end is below `vertices`, and that no edge is a loop or is
  // given twice, in either direction. `linear` is empty, or has a term for each vertex.
  BasicGraph(Vertex vertices, std::span<const BasicEdge<Weight>> edges,
             std::vector<Weight> linear = {});

  Vertex vertices() const { return vertices_; }
  size_t edges() const { return neighbors_.size() / 2; }
  uint32_t degree(Vertex v) const { return offsets_[v + 1] - offsets_[v]; }

  std::span<const Vertex> neighbors(Vertex v) const {
    return {neighbors_.data() + offsets_[v], degree(v)};
  }
  // The weights of the edges to neighbors(v), in the same order.
  std::span<const Weight> weights(Vertex v) const {
    return {weights_.data() + offsets_[v], degree(v)};
  }
  Weight linear(Vertex v) const { return linear_.empty() ? 0 : linear_[v]; }

  // Every weight, once from each end of its edge.
  std::span<const Weight> weights() const { return weights_; }
  // The matching neighbours, and where each vertex's entries start and the last one's end.
  std::span<const Vertex> neighbors() const { return neighbors_; }
  std::span<const uint32_t> offsets() const { return offsets_; }
  // Empty if every linear term is 0.
  std::span<const Weight> linear() const { return linear_; }

  // Calls visit(u, v, weight) once for each edge, with u < v, in sorted order.
  template <typename Visit>
  void ForEachEdge(Visit visit) const {
    for (Vertex u = 0; u < vertices_; ++u) {
      for (uint32_t i = offsets_[u]; i < offsets_[u + 1]; ++i) {
        if (u < neighbors_[i]) visit(u, neighbors_[i], weights_[i]);
      }
    }
  }

  bool operator==(const BasicGraph&) const = default;

 private:
  void SortNeighbors();

  Vertex vertices_ = 0;
  std::vector<uint32_t> offsets_ = {0};
  std::vector<Vertex> neighbors_;
  std::vector<Weight> weights_;
  std::vector<Weight> linear_;
};

using Edge = BasicEdge<double>;
using Graph = BasicGraph<double>;

}  // namespace kstep
