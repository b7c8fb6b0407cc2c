#include "common/solve/reduce.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>
#include <utility>

#include "common/graph/edges.h"
#include "common/graph/exact.h"
#include "common/graph/subgraph.h"

namespace kstep {
namespace {

// A pass must remove one vertex in this many.
constexpr Vertex kWorthwhile = 50;
// The other end of a linear term. It is above every vertex.
constexpr Vertex kSideZero = ~Vertex{0};

// A vertex's edges, with its linear term, if it has one, as the last.
template <typename Weight>
struct Star {
  Star(const BasicGraph<Weight>& graph, Vertex v)
      : ends(graph.neighbors(v)), weights(graph.weights(v)), linear(graph.linear(v)) {}

  size_t size() const { return ends.size() + (linear != 0); }
  Vertex end(size_t i) const { return i < ends.size() ? ends[i] : kSideZero; }
  Weight operator[](size_t i) const { return i < ends.size() ? weights[i] : linear; }

  bool HasDominantEdge() const {
    Weight total = Abs(linear), heaviest = total;
    for (const Weight weight : weights) {
      total += Abs(weight);
      heaviest = std::max(heaviest, Abs(weight));
    }
    return 2 * heaviest >= total;
  }

  std::span<const Vertex> ends;
  std::span<const Weight> weights;
  Weight linear;
};

// The dominant edge is satisfied in some best cut, so the vertex moves with its other end. Calls
// add(i, j, weight) for the edges between its neighbours i and j that replace it.
template <typename Weight, typename Add>
void Contract(const Star<Weight>& w, Add add) {
  size_t leader = 0;
  for (size_t i = 1; i < w.size(); ++i) {
    if (Abs(w[i]) > Abs(w[leader])) leader = i;
  }
  for (size_t i = 0; i < w.size(); ++i) {
    if (i != leader) add(leader, i, w[leader] > 0 ? -w[i] : w[i]);
  }
}

// A vertex of degree 3 earns |w0 s0 + w1 s1 + w2 s2| / 2. An even function of three sides is a
// constant plus a term for each pair. Returns whether those terms kept their fractions.
template <typename Weight, typename Add>
bool StarToTriangle(const Star<Weight>& w, Add add) {
  const Weight none = Abs(w[0] + w[1] + w[2]);
  const Weight apart[] = {Abs(w[1] + w[2] - w[0]), Abs(w[0] + w[2] - w[1]),
                          Abs(w[0] + w[1] - w[2])};
  bool kept = true;
  for (size_t k = 0; k < 3; ++k) {
    const size_t i = (k + 1) % 3, j = (k + 2) % 3;
    const Weight fourfold = apart[i] + apart[j] - apart[k] - none;
    kept &= fourfold / 4 * 4 == fourfold;
    add(i, j, fourfold / 4);
  }
  return kept;
}

}  // namespace

template <typename Weight>
Reduction<Weight>::Reduction(const BasicGraph<Weight>& graph, const GoOn& go_on)
    : graph_(graph), kept_(graph.vertices()) {
  std::iota(kept_.begin(), kept_.end(), 0);
  while (RemoveSome(go_on)) {
  }
}

// Removes vertices that share no edge, so that each can be bypassed on its own.
template <typename Weight>
bool Reduction<Weight>::RemoveSome(const GoOn& go_on) {
  const BasicGraph<Weight>& graph = core();
  if (go_on && !go_on(graph, 1)) return false;
  constexpr Vertex kGone = ~Vertex{0};
  std::vector<Vertex> renumbered(graph.vertices());
  std::vector<Vertex> kept;
  std::vector<Weight> linear;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const Star star(graph, v);
    if ((star.size() <= 3 || star.HasDominantEdge()) &&
        std::ranges::none_of(star.ends, [&](Vertex u) { return renumbered[u] == kGone; })) {
      renumbered[v] = kGone;
      continue;
    }
    renumbered[v] = kept.size();
    kept.push_back(kept_[v]);
    if (!graph.linear().empty()) linear.push_back(star.linear);
  }
  const size_t gone = graph.vertices() - kept.size();
  if (gone <= graph.vertices() / kWorthwhile) return false;
  if (go_on && !go_on(graph, static_cast<double>(gone) / graph.vertices())) return false;

  std::vector<BasicEdge<Weight>> edges;
  edges.reserve(graph.edges());
  graph.ForEachEdge([&](Vertex u, Vertex v, Weight weight) {
    if (renumbered[u] != kGone && renumbered[v] != kGone) {
      edges.push_back({renumbered[u], renumbered[v], weight});
    }
  });
  bool halved = false;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    if (renumbered[v] != kGone) continue;
    const Star star(graph, v);
    const auto add = [&](size_t i, size_t j, Weight weight) {
      const Vertex low = star.end(std::min(i, j)), high = star.end(std::max(i, j));
      if (high != kSideZero) return edges.push_back({renumbered[low], renumbered[high], weight});
      linear[renumbered[low]] += weight;
    };
    if (star.HasDominantEdge()) {
      Contract(star, add);
    } else {
      truncated_ |= !StarToTriangle(star, add);
      halved = true;
    }
    for (size_t i = 0; i < star.size(); ++i) {
      const Vertex end = star.end(i);
      removed_.push_back({kept_[v], end == kSideZero ? end : kept_[end], star[i]});
    }
  }
  halvings_ += halved;
  kept_ = std::move(kept);
  core_ = {};  // Frees the old one first.
  core_ = SumEdges(kept_.size(), std::move(edges), std::move(linear));
  return true;
}

// No step raises the sum of the weights' sizes, and each pass needs at most one more bit.
template <typename Weight>
bool Reduction<Weight>::IsExact() const {
  if constexpr (!std::is_floating_point_v<Weight>) return !truncated_;
  double size = 0;
  for (const Weight weight : graph_.weights()) size += static_cast<double>(Abs(weight));
  for (const Weight term : graph_.linear()) size += static_cast<double>(Abs(term));
  return std::ldexp(size, halvings_) < 0x1p50;
}

template <typename Weight>
Sides Reduction<Weight>::Expand(std::span<const uint8_t> core_sides) const {
  Sides sides(graph_.vertices());
  Scatter(core_sides, kept_, sides);
  for (auto edge = removed_.rbegin(); edge != removed_.rend();) {
    const Vertex v = edge->u;
    Weight gain = 0;
    for (; edge != removed_.rend() && edge->u == v; ++edge) {
      gain += Coupling(edge->weight, 0, edge->v == kSideZero ? 0 : sides[edge->v]);
    }
    sides[v] = gain > 0;
  }
  return sides;
}

template <typename Weight>
Sides Reduction<Weight>::Restrict(std::span<const uint8_t> sides) const {
  return Gather(sides, kept_);
}

template class Reduction<double>;
template class Reduction<Exact>;

}  // namespace kstep
