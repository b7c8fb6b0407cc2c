// Local-search states as the policy and the search see them: gains and couplings, never sides.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/problem.h"

namespace kstep {

// In the units of a problem's graph.
struct WeightScale {
  double typical = 1;    // The root mean square of the weights.
  double tolerance = 0;  // Gains that are this close tie.
};

inline WeightScale ScaleOf(const Problem& problem) {
  return {problem.typical(), problem.tolerance(2)};
}

// A batch of states. Each free vertex is a row, in the order of the graph's vertices, and one
// state's rows follow another's. Frozen vertices are left out: all that they do is in the gains.
struct States {
  // For each state.
  std::vector<uint32_t> starts = {0};  // Its first row; then one past the last row of all.
  std::vector<uint32_t> steps_left;
  std::vector<WeightScale> scales;
  // For each row.
  std::vector<double> gains;
  std::vector<uint32_t> offsets = {0};  // Its first edge; then one past the last edge of all.
  // For each edge, listed from both ends.
  std::vector<Vertex> neighbors;  // Counted from the state's first row, ascending.
  std::vector<double> couplings;

  size_t size() const { return steps_left.size(); }
  size_t rows() const { return gains.size(); }
  uint32_t rows(size_t state) const { return starts[state + 1] - starts[state]; }

  // One state's part of an array that has an entry for each row.
  template <typename Array>
  auto Of(size_t state, Array& per_row) const {
    return std::span(per_row.data() + starts[state], rows(state));
  }

  void Add(const Problem& problem, std::span<const uint8_t> sides, std::span<const Vertex> frozen,
           int steps);
  // Copies a state of another batch.
  void Add(const States& from, size_t state);
  // Adds what a state of another batch becomes when its row `move` is flipped and frozen.
  void AddAfterFlip(const States& from, size_t state, uint32_t move);

  void Clear();
};

}  // namespace kstep
