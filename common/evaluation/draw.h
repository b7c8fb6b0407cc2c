// Draws the states that training, validation and reports use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/graph/random.h"

namespace kstep {

enum class StateKind {
  kRandom,  // Even odds for each vertex's side.
  kLocal,   // A local optimum: half by steepest descent, half by improving flips in random order.
  kMixed,   // What training sees: those two, and states on the way from one to the other.
};
inline auto Names(StateKind) { return std::array{"random", "local", "mixed"}; }

Sides DrawSides(const Graph& graph, StateKind kind, Random& random);

// The first part of a generator's key. It keeps the states of each purpose apart, whatever the
// seeds.
enum Stream : uint64_t {
  kInitialWeightsStream = 1,
  kTrainingStream,
  kLabelPoolStream,
  kValidationStream,
  kReportStream,
};

// Where graphs come from: the user's own, a distribution, or both.
struct GraphSource {
  GraphDistribution distribution;
  std::vector<std::shared_ptr<const Graph>> own;
  double own_share = 1;  // Of the draws, when there are any own graphs.

  std::shared_ptr<const Graph> Draw(Random& random) const;
};

}  // namespace kstep
