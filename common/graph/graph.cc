#include "common/graph/graph.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "common/graph/exact.h"

namespace kstep {

template <typename Weight>
BasicGraph<Weight>::BasicGraph(Vertex vertices, std::span<const BasicEdge<Weight>> edges,
                               std::vector<Weight> linear)
    : vertices_(vertices),
      offsets_(size_t{vertices} + 2),
      neighbors_(2 * edges.size()),
      weights_(2 * edges.size()) {
  if (std::ranges::any_of(linear, [](Weight term) { return term != 0; }))
    linear_ = std::move(linear);
  // Counting two places up leaves offsets_[v + 1] free to serve as v's cursor while filling.
  bool sorted = true;
  for (const BasicEdge<Weight>& edge : edges) {
    ++offsets_[edge.u + 2];
    ++offsets_[edge.v + 2];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  std::pair<Vertex, Vertex> last;
  for (const BasicEdge<Weight>& edge : edges) {
    const uint32_t at_u = offsets_[edge.u + 1]++;
    const uint32_t at_v = offsets_[edge.v + 1]++;
    neighbors_[at_u] = edge.v;
    neighbors_[at_v] = edge.u;
    weights_[at_u] = weights_[at_v] = edge.weight;
    const std::pair<Vertex, Vertex> ends = std::minmax(edge.u, edge.v);
    sorted &= last < ends;
    last = ends;
  }
  offsets_.pop_back();
  if (!sorted) SortNeighbors();
}

template <typename Weight>
void BasicGraph<Weight>::SortNeighbors() {
  std::vector<std::pair<Vertex, Weight>> row;
  for (Vertex v = 0; v < vertices_; ++v) {
    if (std::ranges::is_sorted(neighbors(v))) continue;
    row.clear();
    for (uint32_t i = offsets_[v]; i < offsets_[v + 1]; ++i) {
      row.emplace_back(neighbors_[i], weights_[i]);
    }
    std::ranges::sort(row, {}, &std::pair<Vertex, Weight>::first);
    for (size_t i = 0; i < row.size(); ++i) {
      std::tie(neighbors_[offsets_[v] + i], weights_[offsets_[v] + i]) = row[i];
    }
  }
}

template class BasicGraph<double>;
template class BasicGraph<Exact>;

}  // namespace kstep
