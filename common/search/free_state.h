// A query's state without its frozen vertices.
#pragma once

#include <span>
#include <vector>

#include "common/search/search.h"

namespace kstep::search {

class FreeState {
 public:
  // The query has been checked, and its graph outlives landscape().
  void Load(const Query& query);

  const Landscape& landscape() const { return landscape_; }

  // The query's number for one of the landscape's vertices.
  Vertex Original(Vertex v) const { return vertices_.empty() ? v : vertices_[v]; }

 private:
  void Couple(const Graph& graph, std::span<const uint8_t> sides);
  void Remove(std::span<const Vertex> frozen);

  Landscape landscape_;
  std::vector<Vertex> place_;
  std::vector<Vertex> vertices_;  // The free ones; empty if none is frozen.
  std::vector<uint32_t> steps_;
  std::vector<double> gains_;
  std::vector<uint32_t> offsets_;
  std::vector<Vertex> neighbors_;
  std::vector<double> couplings_;
};

}  // namespace kstep::search
