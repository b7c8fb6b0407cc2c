// What the dense kernel keeps besides x and m.
#pragma once

#include <cstdint>
#include <vector>

#include "common/sweep/replicas.h"

namespace kstep {

// A vertex's level is its x times kDenseLevels, rounded. Few levels change in a sweep, so the
// kernel keeps each vertex's sum of weight times level, and logs the changes. A block of sums
// catches up with the log just before its visit, and so stays in registers while the rows go by.
struct DenseState {
  struct Change {
    uint32_t row;     // Its first line in the matrix.
    int16_t step[2];  // Of the level, twice over.
  };

  // These are by vertex, and padded to whole blocks.
  std::vector<int32_t> sums;  // In the matrix's units.
  std::vector<int16_t> levels;
  std::vector<int16_t> biases;
  std::vector<int16_t> temperatures;
  std::vector<Coefficients> coefficients;  // A lane for each vertex. Empty for Metropolis's rule.

  std::vector<Change> log;  // It has room for two changes of each vertex.
  uint32_t logged = 0;
  std::vector<uint32_t> seen;  // For each block, how much of the log is in its sums.
};

}  // namespace kstep
