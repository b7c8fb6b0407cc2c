// Problems as requests and NumPy hold them.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "common/graph/edges.h"
#include "common/graph/problem.h"

namespace kstep {

// A few bytes can declare any number of vertices, so there has to be a limit.
inline constexpr uint32_t kMaxRequestedVertices = 10'000'000;
inline constexpr uint32_t kMaxRequestedEdges = 50'000'000;

// The fields of a kstep.v1.Graph.
struct ProblemArrays {
  ProblemKind kind = ProblemKind::kMaxCut;
  uint32_t vertices = 0;
  std::span<const uint32_t> u, v;
  std::span<const double> weights;  // Empty if all are 1.
  std::span<const double> linear;
  double offset = 0;
};

// The defaults are those that oracle.proto states.
struct ArrayRules {
  Duplicates duplicates = Duplicates::kRefuse;  // For Max-Cut.
  size_t most_vertices = kMaxRequestedVertices;
  size_t most_edges = kMaxRequestedEdges;
};

// Checks everything. An error starts with the field's name.
absl::StatusOr<Problem> ProblemFromArrays(const ProblemArrays& arrays,
                                          const ArrayRules& rules = {});

}  // namespace kstep
