#include "common/walk/groups.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>
#include <utility>

#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr double kNearlyStrongest = 0.75;
// A variable under c one-hot constraints of penalty P has the bare field cP, and costs of 2P.
constexpr double kLeastCostOverField = 0.45;
constexpr double kLeastFilled = 0.6;
constexpr size_t kSmallestGroup = 3;
constexpr size_t kMostCandidates = 4096;
constexpr size_t kMostPasses = 24;  // Over the edges, after which the search gives up.

// Covers the variables with cliques, greedily.
class CliqueCover {
 public:
  // Couplings within a group of `known` are passed over.
  CliqueCover(const Graph& graph, std::span<const double> bare, const Groups& known)
      : graph_(graph),
        bare_(bare),
        known_(known.Index(graph.vertices())),
        covered_(graph.vertices()),
        places_(graph.vertices(), Groups::kNone) {}

  Groups Find() {
    Groups groups;
    size_t missed = 0;
    for (Vertex seed = 0; seed < graph_.vertices(); ++seed) {
      if (covered_[seed]) continue;
      std::vector<Vertex> clique = CliqueOf(seed);
      if (clique.size() >= kSmallestGroup) {
        for (const Vertex v : clique) covered_[v] = true;
        groups.members.push_back(std::move(clique));
      } else if (3 * ++missed > graph_.vertices()) {
        return {};
      }
      if (visits_ > kMostPasses * 2 * graph_.edges()) return {};
    }
    return groups;
  }

 private:
  template <typename Visit>
  void ForEachArc(Vertex v, Visit visit) {
    visits_ += graph_.degree(v);
    for (uint32_t i = 0; i < graph_.degree(v); ++i) {
      const Vertex u = graph_.neighbors(v)[i];
      if (known_[v] == Groups::kNone || known_[u] != known_[v]) visit(u, graph_.weights(v)[i]);
    }
  }

  std::vector<Vertex> CliqueOf(Vertex seed) {
    double highest = 0, lowest = 0;
    ForEachArc(seed, [&](Vertex, double weight) {
      highest = std::max(highest, weight);
      lowest = std::min(lowest, weight);
    });
    // A coupling is no penalty if one of the other sign could make up for it.
    if (highest <= 0 || highest < -2 * lowest) return {};
    const double strong = kNearlyStrongest * highest;
    std::vector<Vertex> candidates;
    ForEachArc(seed, [&](Vertex u, double weight) {
      if (weight >= strong && !covered_[u] &&
          PairCost(weight) >= kLeastCostOverField * std::max(bare_[u], bare_[seed])) {
        candidates.push_back(u);
      }
    });
    if (candidates.size() + 1 < kSmallestGroup || candidates.size() > kMostCandidates) return {};
    std::vector<Vertex> clique = LargeClique(candidates, strong);
    clique.push_back(seed);
    return clique;
  }

  // Takes the candidate with the most neighbours among those left, keeps those, and repeats.
  std::vector<Vertex> LargeClique(std::span<const Vertex> candidates, double strong) {
    const size_t count = candidates.size(), words = (count + 63) / 64;
    std::vector<uint64_t> joined(count * words), left(words);
    for (size_t i = 0; i < count; ++i) places_[candidates[i]] = i;
    for (size_t i = 0; i < count; ++i) {
      left[i / 64] |= uint64_t{1} << i % 64;
      ForEachArc(candidates[i], [&](Vertex u, double weight) {
        if (const uint32_t j = places_[u]; j != Groups::kNone && weight >= strong)
          joined[i * words + j / 64] |= uint64_t{1} << j % 64;
      });
    }
    for (const Vertex v : candidates) places_[v] = Groups::kNone;

    for (std::vector<Vertex> clique;;) {
      int most = -1;
      size_t chosen = 0;
      for (size_t i = 0; i < count; ++i) {
        if ((left[i / 64] >> i % 64 & 1) == 0) continue;
        int neighbors = 0;
        for (size_t w = 0; w < words; ++w)
          neighbors += std::popcount(joined[i * words + w] & left[w]);
        visits_ += words;
        if (neighbors > most) std::tie(most, chosen) = std::pair(neighbors, i);
      }
      if (most < 0 || visits_ > kMostPasses * 2 * graph_.edges()) return clique;
      clique.push_back(candidates[chosen]);
      for (size_t w = 0; w < words; ++w) left[w] &= joined[chosen * words + w];
    }
  }

  const Graph& graph_;
  std::span<const double> bare_;
  const std::vector<uint32_t> known_;
  std::vector<uint8_t> covered_;
  std::vector<uint32_t> places_;  // Among the present candidates.
  size_t visits_ = 0;
};

bool IsSquare(const Groups& groups, Vertex variables) {
  const size_t side = groups.members.size();
  return side * side == variables &&
         std::ranges::all_of(groups.members, [&](const auto& row) { return row.size() == side; });
}

// Any cover by cliques would be valid, but groups that mostly stay empty only slow the walk down.
// This fills them greedily, one after another.
bool MostlyFill(const Graph& graph, const Groups& groups, std::vector<double> fields) {
  double filled = 0;
  for (const std::vector<Vertex>& members : groups.members) {
    const Vertex v = std::ranges::max(members, {}, [&](Vertex u) { return fields[u]; });
    if (fields[v] <= 0) continue;
    ++filled;
    for (uint32_t i = 0; i < graph.degree(v); ++i)
      fields[graph.neighbors(v)[i]] -= PairCost(graph.weights(v)[i]);
  }
  return filled >= kLeastFilled * static_cast<double>(groups.members.size());
}

}  // namespace

std::vector<uint32_t> Groups::Index(Vertex variables) const {
  std::vector<uint32_t> index(variables, kNone);
  for (uint32_t group = 0; group < members.size(); ++group) {
    for (const Vertex v : members[group]) index[v] = group;
  }
  return index;
}

Groups FindGroups(const Graph& graph) {
  // Without linear terms, on and off are alike.
  if (graph.linear().empty()) return {};
  const std::vector<double> bare = BareFields(graph);
  Groups rows = CliqueCover(graph, bare, {}).Find();
  if (!MostlyFill(graph, rows, bare)) return {};
  if (!IsSquare(rows, graph.vertices())) return rows;
  // No column has two variables of one row, so each has one of every row.
  const Groups columns = CliqueCover(graph, bare, rows).Find();
  if (!IsSquare(columns, graph.vertices())) return rows;
  const std::vector<uint32_t> column_of = columns.Index(graph.vertices());
  for (std::vector<Vertex>& row : rows.members) {
    std::ranges::sort(row, {}, [&](Vertex v) { return column_of[v]; });
  }
  rows.permutation = true;
  return rows;
}

}  // namespace kstep
