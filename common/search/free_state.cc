#include "common/search/free_state.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/search/problem.h"

namespace kstep::search {

void FreeState::Load(const Query& query) {
  Couple(*query.graph, query.sides);
  vertices_.clear();
  if (!query.frozen.empty()) Remove(query.frozen);
}

void FreeState::Couple(const Graph& graph, std::span<const uint8_t> sides) {
  constexpr size_t kShortRow = 8;
  static constexpr double kSign[] = {1, -1};
  const std::span<const Vertex> neighbors = graph.neighbors();
  const std::span<const double> weights = graph.weights();
  gains_.assign(graph.vertices(), 0);
  if (couplings_.size() < weights.size()) couplings_.resize(weights.size());
  double largest = 0;
  const auto couple = [&](Vertex v, uint32_t i) {
    largest = std::max(largest, std::abs(weights[i]));
    return couplings_[i] = weights[i] * kSign[sides[v] ^ sides[neighbors[i]]];
  };
  if (weights.size() < kShortRow * graph.vertices()) {
    ForEachEntry(graph.offsets(), steps_, [&](Vertex v, uint32_t i) { gains_[v] += couple(v, i); });
  } else {
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      double gain = 0;
      for (uint32_t i = graph.offsets()[v]; i < graph.offsets()[v + 1]; ++i) gain += couple(v, i);
      gains_[v] = gain;
    }
  }
  landscape_ = {gains_, graph.offsets(), neighbors, couplings_, largest};
}

void FreeState::Remove(std::span<const Vertex> frozen) {
  constexpr Vertex kFrozen = std::numeric_limits<Vertex>::max();
  place_.assign(gains_.size(), 0);
  for (const Vertex v : frozen) place_[v] = kFrozen;
  for (Vertex v = 0; v < place_.size(); ++v) {
    if (place_[v] == kFrozen) continue;
    place_[v] = vertices_.size();
    vertices_.push_back(v);
  }
  offsets_.assign(1, 0);
  neighbors_.resize(landscape_.neighbors.size());
  uint32_t size = 0;
  for (const Vertex v : vertices_) {
    gains_[place_[v]] = gains_[v];
    for (uint32_t i = landscape_.offsets[v]; i < landscape_.offsets[v + 1]; ++i) {
      const Vertex place = place_[landscape_.neighbors[i]];
      neighbors_[size] = place;
      couplings_[size] = couplings_[i];
      size += place != kFrozen;
    }
    offsets_.push_back(size);
  }
  gains_.resize(vertices_.size());
  landscape_ = {gains_, offsets_, neighbors_, couplings_, landscape_.largest_weight};
}

}  // namespace kstep::search
