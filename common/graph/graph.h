// An undirected weighted graph with no loops and no repeated edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kstep {

using Vertex = uint32_t;

struct Edge {
  Vertex u;
  Vertex v;
  double weight = 1;
};

// Immutable. Neighbours are sorted, so that sums do not depend on the order of the edges given.
class Graph {
 public:
  Graph() = default;

  // The caller has checked that every end is below `vertices`, and that no edge is a loop or is
  // given twice, in either direction.
  Graph(Vertex vertices, std::span<const Edge> edges);

  Vertex vertices() const { return vertices_; }
  size_t edges() const { return neighbors_.size() / 2; }
  uint32_t degree(Vertex v) const { return offsets_[v + 1] - offsets_[v]; }

  std::span<const Vertex> neighbors(Vertex v) const {
    return {neighbors_.data() + offsets_[v], degree(v)};
  }
  // The weights of the edges to neighbors(v), in the same order.
  std::span<const double> weights(Vertex v) const {
    return {weights_.data() + offsets_[v], degree(v)};
  }

  // Every weight, once from each end of its edge.
  std::span<const double> weights() const { return weights_; }
  // The matching neighbours, and where each vertex's entries start and the last one's end.
  std::span<const Vertex> neighbors() const { return neighbors_; }
  std::span<const uint32_t> offsets() const { return offsets_; }

  // Calls visit(u, v, weight) once for each edge, with u < v, in sorted order.
  template <typename Visit>
  void ForEachEdge(Visit visit) const {
    for (Vertex u = 0; u < vertices_; ++u) {
      for (uint32_t i = offsets_[u]; i < offsets_[u + 1]; ++i) {
        if (u < neighbors_[i]) visit(u, neighbors_[i], weights_[i]);
      }
    }
  }

  bool operator==(const Graph&) const = default;

 private:
  void SortNeighbors();

  Vertex vertices_ = 0;
  std::vector<uint32_t> offsets_;
  std::vector<Vertex> neighbors_;
  std::vector<double> weights_;
};

}  // namespace kstep
