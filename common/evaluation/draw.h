// Draws the states that training, validation and reports use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/graph/generate.h"
#include "common/graph/random.h"
#include "common/search/search.h"

namespace kstep {

enum class StateKind {
  kRandom,  // Even odds for each vertex's side.
  kLocal,   // A local optimum: half by steepest descent, half by improving flips in random order.
  kMixed,   // What training sees: those two, and states on the way from one to the other.
};
inline auto Names(StateKind) { return std::array{"random", "local", "mixed"}; }

Sides DrawSides(const Problem& problem, StateKind kind, Random& random);

// Where problems come from: the user's own, random ones, or both.
struct ProblemSource {
  GraphDistribution distribution;
  std::vector<std::shared_ptr<const Problem>> own;
  double own_share = 1;  // Of the draws, when there are any of the user's own.

  std::shared_ptr<const Problem> Draw(Random& random) const;

  // Whether its own problems, or else its random ones, are all Max-Cut, all QUBO or all Ising.
  bool HasOneKind() const;
};

inline constexpr int64_t kMaxDrawn = 1'000'000'000;

// A data set of states that no training run draws.
struct DrawOptions {
  ProblemSource source;
  int64_t count = 1000;
  uint64_t seed = 1;
  StateKind kind = StateKind::kMixed;
  int k = 3;
  bool exactly = false;
  bool with_move_values = false;
};

absl::Status Check(const DrawOptions& options);

// Adds a problem of the user's own, which is called `name`.
absl::Status AddProblem(std::shared_ptr<const Problem> problem, absl::string_view name,
                        DrawOptions& options);

// It depends on nothing but the options and i.
OwnedQuery DrawQuery(const DrawOptions& options, uint64_t i);

}  // namespace kstep
