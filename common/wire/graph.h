// Graphs to and from protobuf.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "common/graph/graph.h"

namespace kstep {
namespace v1 {
class Graph;
}

// A few bytes can declare any number of vertices, so there has to be a limit.
inline constexpr uint32_t kMaxWireVertices = 10'000'000;
inline constexpr uint32_t kMaxWireEdges = 50'000'000;

// Leaves the weights out if all are 1.
void ToProto(const Graph& graph, v1::Graph* proto);

// Checks everything, and applies the rule for loops and repeats that oracle.proto states. An error
// starts with the field's name.
absl::StatusOr<Graph> FromProto(const v1::Graph& proto);

// The same, from the fields of a v1::Graph.
absl::StatusOr<Graph> GraphFromArrays(uint32_t vertices, std::span<const uint32_t> u,
                                      std::span<const uint32_t> v, std::span<const double> weights);

}  // namespace kstep
