#include "common/walk/eased.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/graph/subgraph.h"
#include "common/walk/equality.h"
#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr double kHubShare = 0.25;  // Of the size of all the weights.

// The highest that each field can be.
std::vector<double> Ceilings(const Graph& graph) {
  std::vector<double> ceilings(graph.vertices());
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    ceilings[v] = graph.linear(v);
    for (const double weight : graph.weights(v)) ceilings[v] += std::abs(weight);
  }
  return ceilings;
}

// The member that is surest to gain by filling its empty group, and the least that it gains. That
// is 0 if two members could be on with profit.
std::pair<Vertex, double> Filler(const Graph& graph, std::span<const Vertex> members,
                                 std::span<const uint32_t> group_of,
                                 std::span<const double> ceilings) {
  std::pair<Vertex, double> best = {members[0], 0};
  for (const Vertex v : members) {
    double floor = ceilings[v];
    for (uint32_t i = 0; i < graph.degree(v); ++i) {
      const Vertex u = graph.neighbors(v)[i];
      const double cost = PairCost(graph.weights(v)[i]);
      if (group_of[u] != group_of[v]) {
        floor -= std::abs(cost);
      } else if (cost < std::min(ceilings[u], ceilings[v])) {
        return {v, 0};
      }
    }
    if (floor > best.second) best = {v, floor};
  }
  return best;
}

}  // namespace

EasedGraph::EasedGraph(const Graph& graph) : original_(graph) {
  if (graph.linear().empty()) PinHub();
  const std::span<const double> linear = this->graph().linear();
  if (std::accumulate(linear.begin(), linear.end(), 0.0) > 0) Mirror();
  groups_ = FindGroups(this->graph());
  has_equality_ = groups_.members.empty() && FindEquality(this->graph());
  if (!has_equality_ && !this->graph().linear().empty()) LowerPenalties();
}

void EasedGraph::PinHub() {
  const std::vector<double> sizes = Ceilings(original_);
  const auto largest = std::ranges::max_element(sizes);
  const double all = std::accumulate(sizes.begin(), sizes.end(), 0.0) / 2;
  if (all == 0 || *largest < kHubShare * all) return;
  hub_ = largest - sizes.begin();
  std::vector<Vertex> others(sizes.size());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + *hub_);
  eased_ = Subgraph(original_, others, Sides(sizes.size()));
}

void EasedGraph::Mirror() {
  mirrored_ = true;
  std::vector<Vertex> all(graph().vertices());
  std::iota(all.begin(), all.end(), 0);
  eased_ =
      Subgraph(graph(), all, {}, std::identity(), [&](Vertex v) { return -graph().linear(v); });
}

void EasedGraph::LowerPenalties() {
  const Graph& steep = graph();
  std::vector<double> ceilings = Ceilings(steep);
  std::vector<double> linear(steep.linear().begin(), steep.linear().end());
  const std::vector<uint32_t> group_of = groups_.Index(steep.vertices());
  for (uint32_t group = 0; group < groups_.members.size(); ++group) {
    const auto [filler, surplus] = Filler(steep, groups_.members[group], group_of, ceilings);
    if (surplus == 0) continue;
    fillers_.emplace_back(group, filler);
    for (const Vertex v : groups_.members[group]) {
      linear[v] -= surplus;
      ceilings[v] -= surplus;
    }
  }
  const auto enough = [&](Vertex u, Vertex v) {
    return std::max(std::min(ceilings[u], ceilings[v]), 0.0) / 2;
  };
  steep.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    if (weight <= enough(u, v)) return;
    conflicts_.push_back(ceilings[u] < ceilings[v] ? std::pair(u, v) : std::pair(v, u));
  });
  if (conflicts_.empty() && fillers_.empty()) return;
  std::vector<Edge> edges;
  edges.reserve(steep.edges());
  steep.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    const double lowered = std::min(weight, enough(u, v));
    if (lowered != 0) edges.push_back({u, v, lowered});
    // The bare fields stay as they are.
    linear[u] += weight - lowered;
    linear[v] += weight - lowered;
  });
  eased_ = Graph(steep.vertices(), edges, std::move(linear));
}

Sides EasedGraph::Enter(Sides sides) const {
  uint8_t swap = mirrored_;
  if (hub_) {
    swap ^= sides[*hub_];
    sides.erase(sides.begin() + *hub_);
  }
  for (uint8_t& side : sides) side ^= swap;
  return sides;
}

Sides EasedGraph::Leave(Sides sides) const {
  for (const auto& [weaker, stronger] : conflicts_) sides[weaker] &= sides[stronger] ^ 1;
  for (const auto& [group, filler] : fillers_) {
    sides[filler] |=
        std::ranges::none_of(groups_.members[group], [&](Vertex v) { return sides[v]; });
  }
  for (uint8_t& side : sides) side ^= mirrored_;
  if (hub_) sides.insert(sides.begin() + *hub_, 0);
  return sides;
}

}  // namespace kstep
