// Solves to and from protobuf.
#pragma once

#include "absl/status/statusor.h"
#include "common/solve/solve.h"
#include "kstep/v1/solver.pb.h"

namespace kstep {

// `problem` is the request's. An error names the field.
absl::StatusOr<SolveOptions> OptionsFromProto(const v1::SolveRequest& request,
                                              const Problem& problem);

void ToProto(const Problem& problem, const Solution& solution, bool with_samples,
             v1::SolveResponse* proto);

}  // namespace kstep
