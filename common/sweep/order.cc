#include "common/sweep/order.h"

namespace kstep {

std::optional<std::vector<Vertex>> LocalOrder(const Graph& graph) {
  constexpr size_t kWidestFrontier = 1 << 15;
  std::vector<Vertex> order;
  order.reserve(graph.vertices());
  std::vector<bool> reached(graph.vertices());
  const auto reach = [&](Vertex v) {
    if (!reached[v]) order.push_back(v);
    reached[v] = true;
  };
  size_t next = 0;
  for (Vertex root = 0; root < graph.vertices(); ++root) {
    for (reach(root); next < order.size(); ++next) {
      if (order.size() - next > kWidestFrontier) return std::nullopt;
      for (const Vertex u : graph.neighbors(order[next])) reach(u);
    }
  }
  return order;
}

std::vector<uint32_t> Colours(const Graph& graph) {
  std::vector<uint32_t> colours(graph.vertices());
  // For each colour, one more than the last vertex that had a neighbour of it.
  std::vector<Vertex> barred_for(graph.vertices() + 1);
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    for (const Vertex u : graph.neighbors(v)) {
      if (u > v) break;
      barred_for[colours[u]] = v + 1;
    }
    while (barred_for[colours[v]] == v + 1) ++colours[v];
  }
  return colours;
}

}  // namespace kstep
