#include "common/solve/parts.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/graph/exact.h"
#include "common/graph/subgraph.h"
#include "common/solve/enumerate.h"
#include "common/solve/union_find.h"

namespace kstep {
namespace {

// The size up to which components can all be enumerated for about the cost of a few sweeps.
Vertex LargestEnumerated(const std::vector<std::vector<Vertex>>& components, Vertex vertices) {
  std::vector<double> cuts(kMostEnumerated + 1);
  for (const std::vector<Vertex>& component : components) {
    if (component.size() <= kMostEnumerated) cuts[component.size()] += 1 << component.size();
  }
  double allowed = 0x1p29 + 0x1p12 * vertices;
  Vertex size = 0;
  while (size < kMostEnumerated && (allowed -= cuts[size + 1]) >= 0) ++size;
  return size;
}

template <typename Weight>
BasicGraph<Weight> ComponentGraph(const BasicGraph<Weight>& graph, std::span<const Vertex> vertices,
                                  const Sides& sides) {
  return Subgraph(graph, vertices, sides, std::identity(),
                  [&](Vertex v) { return graph.linear(v); });
}

}  // namespace

std::optional<Sides> SatisfyAll(const Graph& graph) {
  Sides sides(graph.vertices(), kFree);
  std::vector<Vertex> stack;
  const auto spread = [&] {
    while (!stack.empty()) {
      const Vertex v = stack.back();
      stack.pop_back();
      for (size_t i = 0; i < graph.degree(v); ++i) {
        const Vertex u = graph.neighbors(v)[i];
        const uint8_t side = sides[v] ^ (graph.weights(v)[i] > 0);
        if (sides[u] == kFree) stack.push_back(u);
        if (sides[u] == (side ^ 1)) return false;
        sides[u] = side;
      }
    }
    return true;
  };
  for (Vertex v = 0; v < graph.linear().size(); ++v) {
    if (graph.linear(v) != 0) sides[stack.emplace_back(v)] = graph.linear(v) > 0;
  }
  for (Vertex v = 0; spread(); ++v) {
    if (v == graph.vertices()) return sides;
    if (sides[v] == kFree) sides[stack.emplace_back(v)] = 0;
  }
  return std::nullopt;
}

template <typename Weight>
std::vector<std::vector<Vertex>> SettleSmallComponents(const BasicGraph<Weight>& graph,
                                                       bool enumerate, Sides& sides) {
  UnionFind joined(graph.vertices());
  for (Vertex u = 0; u < graph.vertices() && !joined.AllJoined(); ++u) {
    const auto neighbors = graph.neighbors(u);
    for (size_t i = neighbors.size(); i > 0 && neighbors[i - 1] > u; --i)
      joined.Join(u, neighbors[i - 1]);
  }
  for (Vertex v = 0; v < graph.linear().size(); ++v) {
    if (graph.degree(v) == 0) sides[v] = graph.linear(v) > 0;
  }
  std::vector<std::vector<Vertex>> components = joined.Sets();
  const Vertex largest = enumerate ? LargestEnumerated(components, graph.vertices()) : 0;
  std::erase_if(components, [&](const std::vector<Vertex>& component) {
    if (component.size() > largest) return false;
    Scatter(BestCuts(ComponentGraph(graph, component, sides), 1)[0], component, sides);
    return true;
  });
  return components;
}

template std::vector<std::vector<Vertex>> SettleSmallComponents(const Graph&, bool, Sides&);
template std::vector<std::vector<Vertex>> SettleSmallComponents(const BasicGraph<Exact>&, bool,
                                                                Sides&);

std::vector<Part> GroupComponents(const Graph& graph, std::vector<std::vector<Vertex>> components) {
  constexpr double kLargeShare = 1.0 / 16;
  constexpr int kBitsOfAScale = 2;
  struct Group {
    Part part;
    double weight = 0;
  };
  std::map<std::pair<size_t, int>, Group> groups;
  double total_size = 0, total_weight = 0;
  for (size_t i = 0; i < components.size(); ++i) {
    double size = 0, weight = components.size() == 1;
    for (const Vertex v : components[i]) {
      size += 1 + graph.degree(v) / 2.0;
      if (components.size() == 1) continue;  // Its weight is compared with nothing.
      for (const double each : graph.weights(v)) weight += std::abs(each);
    }
    const bool large = size >= kLargeShare * (graph.vertices() + graph.edges());
    const int scale = (std::ilogb(weight) - std::ilogb(size) + 2048) / kBitsOfAScale;
    Group& group = groups[{large ? i : components.size(), scale}];
    group.part.vertices.insert(group.part.vertices.end(), components[i].begin(),
                               components[i].end());
    group.part.size += size;
    group.weight += weight;
    total_size += size;
    total_weight += weight;
  }
  std::vector<Part> parts;
  for (auto& [key, group] : groups) {
    Part& part = parts.emplace_back(std::move(group.part));
    if (!std::ranges::is_sorted(part.vertices)) std::ranges::sort(part.vertices);
    // A part needs time for its size, and deserves it for its weight.
    part.share = (part.size / total_size + group.weight / total_weight) / 2;
  }
  // Whatever time the small ones leave goes to the large.
  std::ranges::stable_sort(parts, {}, &Part::share);
  return parts;
}

}  // namespace kstep
