#include "common/graph/edges.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "common/graph/exact.h"

namespace kstep {
namespace {

std::pair<Vertex, Vertex> Ends(const auto& edge) { return std::minmax(edge.u, edge.v); }

bool IsSortedAndSimple(const auto& edges) {
  std::pair<Vertex, Vertex> last;
  for (const auto& edge : edges) {
    if (edge.u == edge.v || Ends(edge) <= last) return false;
    last = Ends(edge);
  }
  return true;
}

bool IsSmallAndSimple(Vertex vertices, const auto& edges) {
  if (vertices > 64) return false;
  uint64_t joined[64] = {};
  for (const auto& edge : edges) {
    const auto [low, high] = Ends(edge);
    if (low == high || (joined[low] >> high & 1)) return false;
    joined[low] |= uint64_t{1} << high;
  }
  return true;
}

// By the higher end. Most rows are short, and std::stable_sort would allocate for each.
template <typename Edge>
void SortRow(std::span<Edge> row) {
  constexpr size_t kShortRow = 32;
  const auto high = [](const Edge& edge) { return std::max(edge.u, edge.v); };
  if (row.size() > kShortRow) {
    if (!std::ranges::is_sorted(row, {}, high)) std::ranges::stable_sort(row, {}, high);
    return;
  }
  for (size_t i = 1; i < row.size(); ++i) {
    const Edge edge = row[i];
    size_t place = i;
    for (; place > 0 && high(row[place - 1]) > high(edge); --place) row[place] = row[place - 1];
    row[place] = edge;
  }
}

// The edges other than loops, by lower end and then by higher end. Repeats keep their order.
template <typename Edge>
std::vector<Edge> Sorted(Vertex vertices, const std::vector<Edge>& edges) {
  // Counting two places up leaves offsets[v + 1] free to serve as v's cursor while filling.
  std::vector<uint32_t> offsets(size_t{vertices} + 2);
  for (const Edge& edge : edges) offsets[Ends(edge).first + 2] += edge.u != edge.v;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Edge> sorted(offsets.back());
  for (const Edge& edge : edges) {
    if (edge.u != edge.v) sorted[offsets[Ends(edge).first + 1]++] = edge;
  }
  for (Vertex v = 0; v < vertices; ++v) {
    SortRow(std::span(sorted).subspan(offsets[v], offsets[v + 1] - offsets[v]));
  }
  return sorted;
}

// The two halves of a computed matrix, such as one of correlations, may differ in the last bits.
bool Mirror(const auto& a, const auto& b) {
  const auto x = static_cast<double>(a.weight), y = static_cast<double>(b.weight);
  return a.u == b.v && (x == y || std::abs(x - y) < std::min(0x1p-50 * std::abs(x), 1e-3));
}

// The first entry between these ends that is no mirror of the first, and the one that it repeats.
Simplified::Repeat FindRepeat(const auto& edges, std::pair<Vertex, Vertex> ends) {
  std::vector<size_t> at;
  for (size_t i = 0; i < edges.size() && at.size() < 3; ++i) {
    if (Ends(edges[i]) == ends) at.push_back(i);
  }
  if (!Mirror(edges[at[0]], edges[at[1]])) return {at[0], at[1]};
  return {at[edges[at[1]].u == edges[at[2]].u], at[2]};
}

template <typename Weight>
Simplified Merge(Vertex vertices, std::vector<BasicEdge<Weight>>& edges, Duplicates duplicates,
                 auto add) {
  if (IsSmallAndSimple(vertices, edges) || IsSortedAndSimple(edges)) return {};
  std::vector<BasicEdge<Weight>> sorted = Sorted(vertices, edges);
  Simplified result{.loops = edges.size() - sorted.size()};
  size_t kept = 0;
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    BasicEdge<Weight> edge = sorted[first];
    while (++end < sorted.size() && Ends(sorted[end]) == Ends(edge)) continue;
    if (end == first + 2 && duplicates != Duplicates::kSumAll && Mirror(edge, sorted[first + 1])) {
      ++result.mirrored;
      ++first;
    }
    while (++first < end) {
      if (duplicates == Duplicates::kRefuse) return {.ambiguous = FindRepeat(edges, Ends(edge))};
      if (duplicates == Duplicates::kMax) {
        edge.weight = std::max(edge.weight, sorted[first].weight);
      } else if (duplicates != Duplicates::kFirst && !add(edge.weight, sorted[first].weight)) {
        return {.lost = Ends(edge)};
      }
      ++result.merged;
    }
    sorted[kept++] = edge;
  }
  sorted.resize(kept);
  edges = std::move(sorted);
  return result;
}

}  // namespace

Simplified Simplify(Vertex vertices, std::vector<Edge>& edges, Duplicates duplicates) {
  return Merge(vertices, edges, duplicates, AddDecimal);
}

template <typename Weight>
BasicGraph<Weight> SumEdges(Vertex vertices, std::vector<BasicEdge<Weight>> edges,
                            std::vector<Weight> linear) {
  Merge(vertices, edges, Duplicates::kSumAll, [](Weight& sum, Weight term) {
    sum += term;
    return true;
  });
  std::erase_if(edges, [](const BasicEdge<Weight>& edge) { return edge.weight == 0; });
  return {vertices, edges, std::move(linear)};
}

template Graph SumEdges(Vertex, std::vector<Edge>, std::vector<double>);
template BasicGraph<Exact> SumEdges(Vertex, std::vector<BasicEdge<Exact>>, std::vector<Exact>);

}  // namespace kstep
