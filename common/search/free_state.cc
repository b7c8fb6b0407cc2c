#include "common/search/free_state.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"

namespace kstep::search {

absl::Status FreeState::Load(const Query& query) {
  const Graph& graph = *query.graph;
  const Vertex n = graph.vertices();
  if (query.sides.size() != n) {
    return Invalid("sides: has ", query.sides.size(), " entries for ", n, " vertices");
  }
  place_.assign(n, 0);
  for (const Vertex v : query.frozen) {
    if (v >= n) return Invalid("frozen: vertex ", v, " is not below ", n);
    place_[v] = kFrozen;
  }
  vertices_.resize(n);
  spins_.resize(n);
  Vertex free = 0;
  for (Vertex v = 0; v < n; ++v) {
    if (query.sides[v] > 1) return Invalid("sides[", v, "]: is neither 0 nor 1");
    spins_[v] = 1 - 2 * query.sides[v];
    vertices_[free] = v;
    if (place_[v] != kFrozen) place_[v] = free++;
  }
  vertices_.resize(free);
  gains_.resize(free);
  offsets_.resize(free + 1);
  if (neighbors_.size() < 2 * graph.edges()) {
    neighbors_.resize(2 * graph.edges());
    couplings_.resize(2 * graph.edges());
  }

  double largest = 0;
  uint32_t size = 0;
  for (Vertex v = 0; v < n; ++v) {
    const auto neighbors = graph.neighbors(v);
    const auto weights = graph.weights(v);
    const double spin = spins_[v];
    const uint32_t start = size;
    double gain = 0;
    for (size_t i = 0; i < neighbors.size(); ++i) {
      const double coupling = weights[i] * spin * spins_[neighbors[i]];
      const Vertex place = place_[neighbors[i]];
      gain += coupling;
      largest = std::max(largest, std::abs(coupling));
      couplings_[size] = coupling;
      neighbors_[size] = place;
      size += place != kFrozen;
    }
    if (place_[v] == kFrozen) {
      size = start;
    } else {
      gains_[place_[v]] = gain;
      offsets_[place_[v] + 1] = size;
    }
  }
  landscape_ = {gains_, offsets_, neighbors_, couplings_, largest};
  return absl::OkStatus();
}

}  // namespace kstep::search
