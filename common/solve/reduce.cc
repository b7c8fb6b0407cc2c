#include "common/solve/reduce.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace kstep {
namespace {

// Sums of real weights that differ by less than this share are taken as equal.
constexpr double kRounding = 1e-12;
// A pass must remove one vertex in this many.
constexpr Vertex kWorthwhile = 50;

size_t Heaviest(std::span<const double> weights) {
  return std::ranges::max_element(weights, {}, [](double w) { return std::abs(w); }) -
         weights.begin();
}

bool HasDominantEdge(std::span<const double> weights) {
  double total = 0, heaviest = 0;
  for (const double weight : weights) {
    total += std::abs(weight);
    heaviest = std::max(heaviest, std::abs(weight));
  }
  return heaviest >= total * (0.5 - kRounding);
}

// Calls add(i, j, weight) for the edges between its neighbours i and j that replace a vertex.
template <typename Add>
void Bypass(std::span<const double> w, Add add) {
  if (w.empty()) return;
  if (HasDominantEdge(w)) {
    // That edge is satisfied in some best cut, so the vertex moves with its other end.
    const size_t leader = Heaviest(w);
    for (size_t i = 0; i < w.size(); ++i) {
      if (i != leader) add(leader, i, w[leader] > 0 ? -w[i] : w[i]);
    }
    return;
  }
  // The vertex earns |w0 s0 + w1 s1 + w2 s2| / 2. An even function of three sides is a constant
  // plus a term for each pair.
  const double none = std::abs(w[0] + w[1] + w[2]);
  const double apart[] = {std::abs(w[1] + w[2] - w[0]), std::abs(w[0] + w[2] - w[1]),
                          std::abs(w[0] + w[1] - w[2])};
  for (size_t k = 0; k < 3; ++k) {
    const size_t i = (k + 1) % 3, j = (k + 2) % 3;
    add(i, j, (apart[i] + apart[j] - apart[k] - none) / 4);
  }
}

// Replaces `edges` by the same edges in order of `end`, keeping the order of ties.
void SortBy(Vertex Edge::*end, Vertex vertices, std::vector<Edge>& edges) {
  std::vector<uint32_t> next(size_t{vertices} + 1);
  for (const Edge& edge : edges) ++next[edge.*end + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Edge> sorted(edges.size());
  for (const Edge& edge : edges) sorted[next[edge.*end]++] = edge;
  edges = std::move(sorted);
}

}  // namespace

Graph SumEdges(Vertex vertices, std::vector<Edge> edges) {
  for (Edge& edge : edges) edge = {std::min(edge.u, edge.v), std::max(edge.u, edge.v), edge.weight};
  SortBy(&Edge::v, vertices, edges);
  SortBy(&Edge::u, vertices, edges);
  size_t kept = 0;
  for (size_t i = 0; i < edges.size();) {
    Edge sum = {edges[i].u, edges[i].v, 0};
    double size = 0;
    for (; i < edges.size() && edges[i].u == sum.u && edges[i].v == sum.v; ++i) {
      sum.weight += edges[i].weight;
      size += std::abs(edges[i].weight);
    }
    if (std::abs(sum.weight) > kRounding * size) edges[kept++] = sum;
  }
  return {vertices, std::span(edges).first(kept)};
}

Reduction::Reduction(const Graph& graph, const std::function<bool()>& go_on)
    : graph_(graph), kept_(graph.vertices()) {
  std::iota(kept_.begin(), kept_.end(), 0);
  while (go_on() && RemoveSome()) {
  }
}

// Removes vertices that share no edge, so that each can be bypassed on its own.
bool Reduction::RemoveSome() {
  const Graph& graph = core();
  constexpr Vertex kGone = ~Vertex{0};
  std::vector<Vertex> renumbered(graph.vertices());
  std::vector<Vertex> kept;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    if ((graph.degree(v) <= 3 || HasDominantEdge(graph.weights(v))) &&
        std::ranges::none_of(graph.neighbors(v),
                             [&](Vertex u) { return renumbered[u] == kGone; })) {
      renumbered[v] = kGone;
    } else {
      renumbered[v] = kept.size();
      kept.push_back(kept_[v]);
    }
  }
  if (graph.vertices() - kept.size() <= graph.vertices() / kWorthwhile) return false;

  std::vector<Edge> edges;
  edges.reserve(graph.edges());
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    if (renumbered[u] != kGone && renumbered[v] != kGone) {
      edges.push_back({renumbered[u], renumbered[v], weight});
    }
  });
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    if (renumbered[v] != kGone) continue;
    const auto neighbors = graph.neighbors(v);
    Bypass(graph.weights(v), [&](size_t i, size_t j, double weight) {
      edges.push_back({renumbered[neighbors[i]], renumbered[neighbors[j]], weight});
    });
    for (size_t i = 0; i < neighbors.size(); ++i) {
      removed_.push_back({kept_[v], kept_[neighbors[i]], graph.weights(v)[i]});
    }
  }
  kept_ = std::move(kept);
  core_ = Graph();  // Frees the old one first.
  core_ = SumEdges(kept_.size(), std::move(edges));
  return true;
}

Sides Reduction::Expand(std::span<const uint8_t> core_sides) const {
  Sides sides(graph_.vertices());
  for (size_t v = 0; v < kept_.size(); ++v) sides[kept_[v]] = core_sides[v];
  for (auto edge = removed_.rbegin(); edge != removed_.rend();) {
    const Vertex v = edge->u;
    double gain = 0;
    for (; edge != removed_.rend() && edge->u == v; ++edge) {
      gain += Coupling(edge->weight, 0, sides[edge->v]);
    }
    sides[v] = gain > 0;
  }
  return sides;
}

Sides Reduction::Restrict(std::span<const uint8_t> sides) const {
  Sides core_sides(kept_.size());
  for (size_t v = 0; v < kept_.size(); ++v) core_sides[v] = sides[kept_[v]];
  return core_sides;
}

}  // namespace kstep
