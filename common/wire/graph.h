// Problems to and from protobuf.
#pragma once

#include "absl/status/statusor.h"
#include "common/graph/problem.h"

namespace kstep {
namespace v1 {
class Graph;
}

// Leaves the weights out if all are 1.
void ToProto(const Terms& terms, v1::Graph* proto);

// As ProblemFromArrays.
absl::StatusOr<Problem> FromProto(const v1::Graph& proto);

// From the number of a v1::Problem. An error starts with the field's name.
absl::StatusOr<ProblemKind> KindFromProto(int problem);

}  // namespace kstep
