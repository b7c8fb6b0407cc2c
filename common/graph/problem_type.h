// The problems that can be drawn at random, or posed on a graph. Each is a file in problems/.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/graph/problem.h"
#include "common/graph/random.h"

namespace kstep {

// What an answer comes to in its problem's own words, such as {"size", 12}.
using Measures = std::vector<std::pair<std::string, double>>;

// problems/NAME.cc defines `ProblemDefinition NAME()` in the namespace kstep::problems.
struct ProblemDefinition {
  // The problem on this graph. Null for Max-Cut, which is the graph itself.
  Terms (*pose)(const Graph& graph, Random& random) = nullptr;
  // If set, the problem is posed on no graph: this draws a QUBO of about that many variables.
  Terms (*generate)(Vertex variables, Random& random) = nullptr;
  // If set, a file holds the terms themselves, of this kind. Otherwise it holds a graph.
  std::optional<ProblemKind> stated_as;
  Measures (*measure)(const Graph& graph, std::span<const uint8_t> sides) = nullptr;
  bool uses_weights = true;
  bool dense = false;  // Whether it may couple every pair of vertices.
};

class ProblemType {
 public:
  // A dense problem has this many vertices at most.
  static constexpr Vertex kMaxDenseVertices = 10'000;

  // Max-Cut, QUBO and Ising are types too.
  ProblemType(ProblemKind kind = ProblemKind::kMaxCut);  // NOLINT(google-explicit-constructor)

  absl::string_view name() const;
  const ProblemDefinition& definition() const;

  // An error if the problem would pass a limit.
  absl::StatusOr<Problem> Pose(Graph graph, Random& random) const;

  bool operator==(const ProblemType&) const = default;

  friend bool AbslParseFlag(absl::string_view text, ProblemType* type, std::string* error);
  friend std::string AbslUnparseFlag(ProblemType type) { return std::string(type.name()); }

 private:
  size_t index_ = 0;
};

}  // namespace kstep
