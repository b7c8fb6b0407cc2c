#include "common/walk/walk_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr int kFieldBits = 29;  // So that differences of fields fit too.
constexpr size_t kDenseOneIn = 12;

SlotIndex RoundUp(size_t count, SlotIndex step) { return (count + step - 1) / step * step; }

void LayOut(const Groups& found, WalkGraph& walked) {
  std::vector<Vertex>& vertices = walked.vertices;
  for (const std::vector<Vertex>& members : found.members) {
    const SlotIndex first = vertices.size();
    vertices.insert(vertices.end(), members.begin(), members.end());
    const SlotIndex empty = vertices.size();
    vertices.resize(RoundUp(empty + !found.permutation, WalkGraph::kBlock), WalkGraph::kNoVertex);
    walked.group_of_block.resize(walked.slots() / WalkGraph::kBlock, walked.groups.size());
    walked.groups.push_back({first, empty, walked.slots()});
  }
  walked.first_free = vertices.size();
  const std::vector<uint32_t> group_of = found.Index(walked.graph.vertices());
  for (Vertex v = 0; v < group_of.size(); ++v) {
    if (group_of[v] == Groups::kNone) vertices.push_back(v);
  }
  walked.free_end = vertices.size();
  vertices.resize(RoundUp(vertices.size(), WalkGraph::kFanOut), WalkGraph::kNoVertex);
}

// The graph's terms by slot, less the penalties.
class Objective {
 public:
  explicit Objective(const WalkGraph& walked)
      : walked_(walked), slot_of_(walked.graph.vertices()), bare_(walked.slots()) {
    const std::vector<double> bare = BareFields(walked.graph);
    const auto& [loads, capacity] = walked.equality;
    for (SlotIndex slot = 0; slot < walked.slots(); ++slot) {
      const Vertex v = walked.vertices[slot];
      if (v == WalkGraph::kNoVertex) continue;
      slot_of_[v] = slot;
      bare_[slot] = loads.empty() ? bare[v] : Rest(bare[v], loads[v] * (capacity - loads[v] / 2));
      // Every permutation has one variable of each row, so only the differences count.
      if (walked.permutation) bare_[slot] -= bare[walked.vertices[GroupOf(slot).first]];
    }
  }

  double bare(SlotIndex slot) const { return bare_[slot]; }

  template <typename Visit>
  void ForEachCost(SlotIndex slot, Visit visit) const {
    const Vertex v = walked_.vertices[slot];
    if (v == WalkGraph::kNoVertex) return;
    const auto neighbors = walked_.graph.neighbors(v);
    const auto weights = walked_.graph.weights(v);
    if (const std::vector<double>& loads = walked_.equality.loads; !loads.empty()) {
      for (Vertex u = 0, i = 0; u < loads.size(); ++u) {
        const double cost = i < neighbors.size() && neighbors[i] == u ? PairCost(weights[i++]) : 0;
        const double rest = Rest(cost, loads[u] * loads[v]);
        if (u != v && rest != 0) visit(u, rest);
      }
      return;
    }
    for (size_t i = 0; i < neighbors.size(); ++i) {
      const SlotIndex other = slot_of_[neighbors[i]];
      if (!Exclusive(slot, other)) visit(other, PairCost(weights[i]));
    }
  }

 private:
  // What is left of a term is 0 if rounding explains it.
  static double Rest(double term, double penalty) {
    return std::abs(term - penalty) > 1e-14 * std::abs(penalty) ? term - penalty : 0;
  }

  const WalkGraph::Group& GroupOf(SlotIndex slot) const {
    return walked_.groups[walked_.GroupOf(slot)];
  }

  bool Exclusive(SlotIndex a, SlotIndex b) const {
    if (std::max(a, b) >= walked_.first_free) return false;
    const SlotIndex first_a = GroupOf(a).first, first_b = GroupOf(b).first;
    return first_a == first_b || (walked_.permutation && a - first_a == b - first_b);
  }

  const WalkGraph& walked_;
  std::vector<SlotIndex> slot_of_;
  std::vector<double> bare_;
};

int32_t Rounded(double x) { return static_cast<int32_t>(x + std::copysign(0.5, x)); }

void FillTerms(WalkGraph& walked) {
  const Objective objective(walked);
  const size_t slots = walked.slots();
  size_t arcs = 0;
  double widest = 0, all_costs = 0;
  for (SlotIndex slot = 0; slot < slots; ++slot) {
    double costs = 0;
    objective.ForEachCost(slot, [&](SlotIndex, double cost) {
      costs += std::abs(cost);
      ++arcs;
    });
    widest = std::max(widest, costs + std::abs(objective.bare(slot)));
    all_costs += costs;
  }
  // The equality's terms are floats. This keeps them finite, and sets the scale if they are all.
  for (const double load : walked.equality.loads) widest = std::max(widest, load * load * 0x1p-40);
  if (widest > 0) walked.scale = std::ldexp(1, std::min(kFieldBits - 1 - std::ilogb(widest), 1023));
  walked.mean_degree = static_cast<float>(arcs) / std::max(walked.graph.vertices(), 1u);
  walked.typical_cost =
      static_cast<float>(std::max(walked.scale * (arcs > 0 ? all_costs / arcs : widest / 4), 1.0));

  const bool dense = arcs * kDenseOneIn > slots * slots;
  walked.matrix.resize(dense ? slots * slots : 0);
  walked.arcs.reserve(dense ? 0 : arcs);
  walked.offsets = {0};
  for (SlotIndex slot = 0; slot < slots; ++slot) {
    walked.bare.push_back(Rounded(walked.scale * objective.bare(slot)));
    double squares = 0;
    objective.ForEachCost(slot, [&](SlotIndex other, double exact) {
      const int32_t cost = Rounded(walked.scale * exact);
      squares += static_cast<double>(cost) * cost;
      walked.lowest_cost = std::min(walked.lowest_cost, cost);
      if (dense) {
        walked.matrix[slot * slots + other] = cost;
      } else {
        walked.arcs.push_back({other, cost});
      }
    });
    if (!walked.groups.empty()) {
      std::ranges::sort(std::span(walked.arcs).subspan(walked.offsets.back()), {},
                        &WalkGraph::Arc::slot);
    }
    walked.offsets.push_back(walked.arcs.size());
    walked.sizes.push_back(static_cast<float>(std::sqrt(squares)));
  }
}

void CompareSizes(WalkGraph& walked) {
  constexpr float kLargest = 4;
  const double n = std::max(walked.graph.vertices(), 1u);
  const auto mean =
      static_cast<float>(std::accumulate(walked.sizes.begin(), walked.sizes.end(), 0.0) / n);
  double squares = 0;
  for (float& size : walked.sizes) {
    size = size > 0 ? std::min(size / mean - 1, kLargest) : 0;
    squares += size * size;
  }
  walked.unevenness = static_cast<float>(std::sqrt(squares / n));
}

void ScaleEquality(WalkGraph& walked) {
  auto& [loads, capacity] = walked.equality;
  capacity *= std::sqrt(walked.scale);
  for (double& load : loads) load *= std::sqrt(walked.scale);
  std::vector<double> sorted;
  for (const double load : loads) {
    if (load != 0) sorted.push_back(std::abs(load));
  }
  std::ranges::sort(sorted);
  walked.typical_load = static_cast<float>(sorted[sorted.size() / 2]);
  walked.largest_load = static_cast<float>(sorted.back());
  loads.resize(walked.slots());
  walked.loads.assign(loads.begin(), loads.end());
}

// None of this depends on the processor, since it decides which moves are made.
void ChooseKernel(WalkGraph& walked) {
  const double flips = walked.permutation ? 4 : walked.groups.empty() ? 1 : 2;
  const double arcs = flips * walked.mean_degree, slots = walked.slots();
  const double scanning = (walked.matrix.empty() ? arcs : flips * slots / 12) +
                          slots / (walked.permutation ? 3 : 6 / flips);
  const double with_tree = 150 + (2 + 2 * flips) * arcs;
  walked.uses_tree =
      walked.matrix.empty() && !walked.permutation && walked.loads.empty() && with_tree < scanning;
  walked.move_work = 0.4 * (100 + (walked.uses_tree ? with_tree : scanning));
  walked.span = std::max<int64_t>(walked.graph.vertices() / (flips * flips), 1);
}

}  // namespace

WalkGraph::WalkGraph(const Graph& graph, const Groups& found)
    : graph(graph), permutation(found.permutation) {
  LayOut(found, *this);
  if (groups.empty()) equality = FindEquality(graph).value_or(Equality());
  FillTerms(*this);
  CompareSizes(*this);
  if (!equality.loads.empty()) ScaleEquality(*this);
  ChooseKernel(*this);
  double linear = 0, weights = 0;
  for (const double term : graph.linear()) linear += std::abs(term);
  for (const double weight : graph.weights()) weights += std::abs(weight);
  if (linear > 0) asymmetry = static_cast<float>(linear / (linear + weights));
}

int32_t WalkGraph::Cost(SlotIndex a, SlotIndex b) const {
  if (!matrix.empty()) return matrix[size_t{a} * slots() + b];
  const std::span<const Arc> row = ArcsOf(a);
  if (row.empty()) return 0;
  // A binary search with no branch to mispredict.
  const Arc* at = row.data();
  for (size_t left = row.size(); left > 1; left -= left / 2)
    at += at[left / 2].slot <= b ? left / 2 : 0;
  return at->slot == b ? at->cost : 0;
}

}  // namespace kstep
