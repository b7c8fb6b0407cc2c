// Exact k-flip search: the best sets of at most k vertices to flip, every tie included.
//
// Flipping the set S gains  value(S) = Σ_{v∈S} g(v) − 2 Σ_{u<v∈S} J(u, v).  Weights count as the
// decimals that they print as, and values tie when they are equal, or as Problem::tolerance says.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "common/base/stop.h"
#include "common/graph/problem.h"

namespace kstep {

inline constexpr int kMaxFlips = 64;

struct Query {
  const Problem* problem = nullptr;
  std::span<const uint8_t> sides;
  int k = 1;
  bool exactly = false;            // Sets of k vertices, rather than of 1 to k.
  std::span<const Vertex> frozen;  // In no set.
  bool with_move_values = false;
};

// Holds what a Query points to.
struct OwnedQuery {
  Query view() const { return {problem.get(), sides, k, exactly, frozen, with_move_values}; }

  std::shared_ptr<const Problem> problem;
  Sides sides;
  int k = 1;
  bool exactly = false;
  std::vector<Vertex> frozen;
  bool with_move_values = false;
};

// A malformed query is INVALID_ARGUMENT, with a message that starts with the field's name.
absl::Status Check(const Query& query);

// A state reduced to its free vertices, as sparse rows. It is trusted to be well formed. Its gains
// are sums already, so unless all its numbers are whole, values tie within the rounding of those.
struct Landscape {
  std::span<const double> gains;
  std::span<const uint32_t> offsets;  // One more than gains. The first may be above 0.
  std::span<const Vertex> neighbors;  // Sorted in each row, and listed in both directions.
  std::span<const double> couplings;
};

struct Label {
  double improvement = 0;           // The rise in the cut or fall in energy; may be negative.
  std::vector<Vertex> first_moves;  // Every vertex of every best set, ascending.
  std::vector<Vertex> trajectory;   // One best set, ascending.
  // On request, for each vertex, the best value of a set that contains it; −∞ if it is frozen.
  std::vector<double> move_values;

  bool operator==(const Label&) const = default;
};

// These are safe on any thread, and their answers do not depend on the processor. Once `stop` says
// true they return CANCELLED. `label` is an argument so that a loop can reuse its memory.

// Checks the query first. It is an error if even 128 bits cannot settle which sets are best.
absl::Status FindLabel(const Query& query, Label* label, const StopCheck& stop = {});

absl::Status FindLabel(const Landscape& landscape, int k, bool exactly, Label* label,
                       const StopCheck& stop = {});

// Cheaper than a label: one best set if it improves the objective, and otherwise none.
absl::Status FindImprovement(const Query& query, std::vector<Vertex>* flips,
                             const StopCheck& stop = {});

// About the most memory, in bytes, that one search takes, with its problem and its label.
double SearchMemory(double vertices, double edges, bool has_linear_terms, int k);

}  // namespace kstep
