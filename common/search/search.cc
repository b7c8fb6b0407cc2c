#include "common/search/search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/status.h"

namespace kstep {
namespace {

constexpr double kNoValue = -std::numeric_limits<double>::infinity();

double Tolerance(const Landscape& landscape) {
  bool whole = true;
  double largest = 0;
  const auto see = [&](double x) {
    whole &= x == std::floor(x);
    largest = std::max(largest, std::abs(x));
  };
  for (const double gain : landscape.gains) see(gain);
  for (uint32_t i = landscape.offsets.front(); i < landscape.offsets.back(); ++i) {
    see(landscape.couplings[i]);
  }
  return whole ? 0 : 1e-9 * (landscape.largest_weight > 0 ? landscape.largest_weight : largest);
}

}  // namespace

struct Searcher::Memory {
  bool Visit(const Landscape& landscape, Vertex from, double value, int k, bool exactly,
             Label* label, const StopCheck& stop) {
    if (stop && ++visits % 1024 == 0 && stop()) return false;
    for (Vertex v = from; v < landscape.gains.size(); ++v) {
      const double with_v = value + gains[v];
      set.push_back(v);
      if (!exactly || k == 1) {
        for (const Vertex u : set) values[u] = std::max(values[u], with_v);
        if (with_v > label->improvement) label->improvement = with_v, label->trajectory = set;
      }
      if (k > 1) {
        const uint32_t begin = landscape.offsets[v], end = landscape.offsets[v + 1];
        for (uint32_t i = begin; i < end; ++i) {
          gains[landscape.neighbors[i]] -= 2 * landscape.couplings[i];
        }
        if (!Visit(landscape, v + 1, with_v, k - 1, exactly, label, stop)) return false;
        for (uint32_t i = begin; i < end; ++i) {
          gains[landscape.neighbors[i]] += 2 * landscape.couplings[i];
        }
      }
      set.pop_back();
    }
    return true;
  }

  std::vector<double> gains, values;
  std::vector<Vertex> set;
  uint64_t visits = 0;
  double tolerance = 0;
};

Searcher::Searcher() : memory_(std::make_unique<Memory>()) {}
Searcher::Searcher(Searcher&&) noexcept = default;
Searcher& Searcher::operator=(Searcher&&) noexcept = default;
Searcher::~Searcher() = default;

absl::Status Searcher::Search(const Landscape& landscape, int k, bool exactly, Label* label,
                              const StopCheck& stop) {
  const size_t n = landscape.gains.size();
  if (k < 1 || k > kMaxFlips) return Invalid("k: must be from 1 to ", kMaxFlips, ", not ", k);
  if (n < (exactly ? k : 1)) return Invalid("k: too few free vertices (", n, ")");
  Memory& memory = *memory_;
  memory.gains.assign(landscape.gains.begin(), landscape.gains.end());
  memory.values.assign(n, kNoValue);
  memory.set.clear();
  memory.tolerance = Tolerance(landscape);
  label->improvement = kNoValue;
  if (!memory.Visit(landscape, 0, 0, k, exactly, label, stop)) {
    return absl::CancelledError("the search was stopped");
  }
  label->first_moves.clear();
  label->move_values.clear();
  for (Vertex v = 0; v < n; ++v) {
    if (memory.values[v] >= label->improvement - memory.tolerance) label->first_moves.push_back(v);
  }
  return absl::OkStatus();
}

absl::Status Searcher::Search(const Query& query, Label* label, const StopCheck& stop) {
  const Graph& graph = *query.graph;
  const Vertex n = graph.vertices();
  if (query.sides.size() != n) {
    return Invalid("sides: has ", query.sides.size(), " entries for ", n, " vertices");
  }
  std::vector<Vertex> place(n), free, neighbors;
  for (const Vertex v : query.frozen) {
    if (v >= n) return Invalid("frozen: vertex ", v, " is not below ", n);
    place[v] = n;
  }
  for (Vertex v = 0; v < n; ++v) {
    if (place[v] != n) place[v] = free.size(), free.push_back(v);
  }
  std::vector<double> gains, couplings;
  std::vector<uint32_t> offsets = {0};
  double largest = 0;
  graph.ForEachEdge([&](Vertex, Vertex, double w) { largest = std::max(largest, std::abs(w)); });
  for (const Vertex v : free) {
    gains.push_back(Gain(graph, query.sides, v));
    for (uint32_t i = 0; i < graph.degree(v); ++i) {
      const Vertex u = graph.neighbors(v)[i];
      if (place[u] == n) continue;
      neighbors.push_back(place[u]);
      couplings.push_back(Coupling(graph.weights(v)[i], query.sides[u], query.sides[v]));
    }
    offsets.push_back(neighbors.size());
  }
  KSTEP_RETURN_IF_ERROR(
      Search({gains, offsets, neighbors, couplings, largest}, query.k, query.exactly, label, stop));
  for (Vertex& v : label->first_moves) v = free[v];
  for (Vertex& v : label->trajectory) v = free[v];
  if (query.with_move_values) {
    label->move_values.assign(n, kNoValue);
    for (size_t i = 0; i < free.size(); ++i) label->move_values[free[i]] = memory_->values[i];
  }
  return absl::OkStatus();
}

absl::Status Searcher::FindImprovement(const Cut& cut, int k, std::vector<Vertex>* flips,
                                       const StopCheck& stop) {
  flips->clear();
  if (cut.graph().vertices() == 0) return absl::OkStatus();
  Label label;
  KSTEP_RETURN_IF_ERROR(Search({&cut.graph(), cut.sides(), k}, &label, stop));
  if (label.improvement > memory_->tolerance) *flips = label.trajectory;
  return absl::OkStatus();
}

}  // namespace kstep
