#include "common/formats/edges.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace kstep {
namespace {

// An entry of the list, filed under its lower end.
struct Entry {
  uint64_t key;  // From the top: the higher end, the position in the list, the direction.
  double weight;

  Vertex high() const { return key >> 32; }
  size_t position() const { return static_cast<uint32_t>(key) >> 1; }
  bool reversed() const { return key & 1; }
};

bool IsSortedAndSimple(std::span<const Edge> edges) {
  std::pair<Vertex, Vertex> last;
  for (const Edge& edge : edges) {
    const std::pair<Vertex, Vertex> ends = std::minmax(edge.u, edge.v);
    if (edge.u == edge.v || ends <= last) return false;
    last = ends;
  }
  return true;
}

bool IsSmallAndSimple(Vertex vertices, std::span<const Edge> edges) {
  if (vertices > 64) return false;
  uint64_t joined[64] = {};
  for (const Edge& edge : edges) {
    const auto [low, high] = std::minmax(edge.u, edge.v);
    if (low == high || (joined[low] >> high & 1)) return false;
    joined[low] |= uint64_t{1} << high;
  }
  return true;
}

// The entries other than loops, sorted by lower end, higher end and position.
class SortedEntries {
 public:
  SortedEntries(Vertex vertices, std::span<const Edge> edges) : offsets_(size_t{vertices} + 2) {
    for (const Edge& edge : edges) offsets_[std::min(edge.u, edge.v) + 2] += edge.u != edge.v;
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    entries_.resize(offsets_.back());
    for (size_t i = 0; i < edges.size(); ++i) {
      const auto [u, v, weight] = edges[i];
      if (u == v) continue;
      entries_[offsets_[std::min(u, v) + 1]++] = {uint64_t{std::max(u, v)} << 32 | i << 1 | (u > v),
                                                  weight};
    }
    for (Vertex low = 0; low < vertices; ++low) {
      std::sort(entries_.begin() + offsets_[low], entries_.begin() + offsets_[low + 1],
                [](const Entry& a, const Entry& b) { return a.key < b.key; });
    }
  }

  size_t size() const { return entries_.size(); }

  // Calls visit(lower end, entries) for each pair of vertices that is listed.
  template <typename Visit>
  void ForEachPair(Visit visit) const {
    for (Vertex low = 0; low + 2 < offsets_.size(); ++low) {
      for (size_t begin = offsets_[low], end = begin; begin < offsets_[low + 1]; begin = end) {
        while (end < offsets_[low + 1] && entries_[end].high() == entries_[begin].high()) ++end;
        visit(low, std::span(&entries_[begin], end - begin));
      }
    }
  }

 private:
  std::vector<uint32_t> offsets_;
  std::vector<Entry> entries_;
};

bool Mirror(const Entry& a, const Entry& b) {
  return a.reversed() != b.reversed() && a.weight == b.weight;
}

std::optional<Simplified::Repeat> FirstAmbiguous(const SortedEntries& sorted) {
  std::optional<Simplified::Repeat> first;
  sorted.ForEachPair([&](Vertex, std::span<const Entry> pair) {
    if (pair.size() == 1) return;
    size_t earlier = 0, later = 1;
    if (Mirror(pair[0], pair[1])) {
      if (pair.size() == 2) return;
      later = 2;
      earlier = pair[1].reversed() == pair[2].reversed();
    }
    if (!first || pair[later].position() < first->later) {
      first = {pair[earlier].position(), pair[later].position()};
    }
  });
  return first;
}

double MergedWeight(std::span<const Entry> pair, Duplicates duplicates) {
  double weight = pair[0].weight;
  if (duplicates == Duplicates::kFirst) return weight;
  for (const Entry& entry : pair.subspan(1)) {
    weight =
        duplicates == Duplicates::kMax ? std::max(weight, entry.weight) : weight + entry.weight;
  }
  return weight;
}

}  // namespace

Simplified Simplify(Vertex vertices, std::vector<Edge>& edges, Duplicates duplicates) {
  if (IsSmallAndSimple(vertices, edges) || IsSortedAndSimple(edges)) return {};
  const SortedEntries sorted(vertices, edges);
  Simplified result{.loops = edges.size() - sorted.size()};
  if (duplicates == Duplicates::kRefuse) result.ambiguous = FirstAmbiguous(sorted);
  if (result.ambiguous) return result;

  edges.clear();
  sorted.ForEachPair([&](Vertex low, std::span<const Entry> pair) {
    if (pair.size() == 2 && duplicates != Duplicates::kSumAll && Mirror(pair[0], pair[1])) {
      ++result.mirrored;
      pair = pair.first(1);
    }
    result.merged += pair.size() - 1;
    edges.push_back({low, pair[0].high(), MergedWeight(pair, duplicates)});
  });
  return result;
}

}  // namespace kstep
