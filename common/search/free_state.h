// A query's state without its frozen vertices.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "common/search/search.h"

namespace kstep::search {

class FreeState {
 public:
  absl::Status Load(const Query& query);

  const Landscape& landscape() const { return landscape_; }

  // The query's numbers for the landscape's vertices.
  std::span<const Vertex> vertices() const { return vertices_; }

 private:
  static constexpr Vertex kFrozen = std::numeric_limits<Vertex>::max();

  Landscape landscape_;
  std::vector<Vertex> place_;
  std::vector<Vertex> vertices_;
  std::vector<double> spins_;
  std::vector<double> gains_;
  std::vector<uint32_t> offsets_;
  std::vector<Vertex> neighbors_;
  std::vector<double> couplings_;
};

}  // namespace kstep::search
