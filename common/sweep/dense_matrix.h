// A graph's weights as a matrix of bytes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/graph.h"
#include "common/sweep/lanes.h"

namespace kstep {

// Entry (u, v) is the weight between u and v, in a unit of v's own. If all weights are small
// multiples of one number, an entry is one exact byte. If not, it is rounded to two bytes, which
// lie in two planes.
struct DenseMatrix {
  // The columns in a line of the matrix, which is a cache line. Its lane j holds 128 + column j in
  // the low byte, and column j + 32 in the high byte.
  static constexpr Vertex kBlock = 2 * kReplicas;
  // With no more than this, a field fits in 32 bits.
  static constexpr Vertex kMostVertices = (1 << 16) / kDenseLevels - 1;

  // `scales` are each vertex's, in units of `scale_unit`.
  DenseMatrix(const Graph& graph, std::span<const float> scales, double scale_unit);

  uint32_t blocks;
  int planes = 1;     // The first counts 256 times as much as a second.
  uint32_t row_size;  // In lines. A row has its blocks in order, each with its planes together.
  std::vector<Lanes> lines;
  double exact_unit = 0;  // With one plane, the weight that an entry of 1 stands for.
  int64_t total = 0;      // Of all entries.

  // For each column, the field from an entry of 1 and one level of x.
  std::vector<float> pulls;
  // For each vertex, two Lanes: the field that one level of its x gives each later one of its
  // block.
  std::vector<Lanes> near_pulls;
};

}  // namespace kstep
