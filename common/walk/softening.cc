#include "common/walk/softening.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr double kLeastGap = 12;  // The penalty over the largest rest.
constexpr double kLargeOneIn = 32;
constexpr size_t kSampledCosts = 512;

// The commonest of the large costs. Pairs that the objective leaves alone share it exactly.
double CommonestLargeCost(const Graph& graph) {
  const std::span<const double> weights = graph.weights();
  const double large = std::ranges::max(weights) / kLargeOneIn;
  std::map<double, int> counts;
  for (size_t i = 0; i < weights.size(); i += 1 + weights.size() / kSampledCosts / 2 * 2) {
    if (weights[i] > large) ++counts[PairCost(weights[i])];
  }
  return counts.empty()
             ? 0
             : std::ranges::max_element(counts, {}, [](auto& c) { return c.second; })->first;
}

}  // namespace

// It gives up at the first rest that is too large.
PenaltySplit::PenaltySplit(const Graph& graph, double penalty) : graph_(&graph), penalty_(penalty) {
  const auto fits = [&](double term) {
    largest_rest_ = std::max(largest_rest_, std::abs(term - penalty * std::rint(term / penalty)));
    return kLeastGap * largest_rest_ <= penalty;
  };
  if (std::ranges::all_of(graph.weights(), fits, PairCost))
    (void)std::ranges::all_of(BareFields(graph), fits);
}

std::optional<PenaltySplit> PenaltySplit::Find(const Graph& graph) {
  const double cost = graph.edges() > 0 ? CommonestLargeCost(graph) : 0;
  // A squared constraint costs each pair two penalties, and a pair may be in two constraints.
  for (const double penalties : {2, 4}) {
    if (cost <= 0) break;
    const PenaltySplit split(graph, cost / penalties);
    if (kLeastGap * split.largest_rest_ > split.penalty_) continue;
    if (split.largest_rest_ > 1e-12 * cost) return split;
    break;
  }
  return std::nullopt;
}

Graph PenaltySplit::With(double penalty) const {
  const auto softened = [&](double term) {
    const double count = std::rint(term / penalty_);
    return term - count * penalty_ + count * penalty;
  };
  std::vector<double> linear = BareFields(*graph_);
  std::ranges::transform(linear, linear.begin(), softened);
  std::vector<Edge> edges;
  edges.reserve(graph_->edges());
  graph_->ForEachEdge([&](Vertex u, Vertex v, double steep) {
    const double weight = softened(PairCost(steep)) / 2;
    if (weight != 0) edges.push_back({u, v, weight});
    linear[u] -= weight;
    linear[v] -= weight;
  });
  return {graph_->vertices(), edges, std::move(linear)};
}

double PenaltySplit::LeastThatHolds(const Sides& sides) const {
  const std::vector<double> bare = BareFields(*graph_);
  double least = 0;
  for (Vertex v = 0; v < bare.size(); ++v) {
    double field = bare[v], count = std::rint(bare[v] / penalty_);
    for (uint32_t i = 0; i < graph_->degree(v); ++i) {
      if (!sides[graph_->neighbors(v)[i]]) continue;
      field -= PairCost(graph_->weights(v)[i]);
      count -= std::rint(PairCost(graph_->weights(v)[i]) / penalty_);
    }
    if (sides[v] ? count > 0 : count < 0) least = std::max(least, penalty_ - field / count);
  }
  return least;
}

double PenaltySplit::Violations(std::span<const uint8_t> sides) const {
  const std::vector<double> bare = BareFields(*graph_);
  double count = 0;
  for (Vertex v = 0; v < bare.size(); ++v) count -= sides[v] * std::rint(bare[v] / penalty_);
  graph_->ForEachEdge([&](Vertex u, Vertex v, double weight) {
    if (sides[u] && sides[v]) count += std::rint(PairCost(weight) / penalty_);
  });
  return count;
}

}  // namespace kstep
