// The services kstep.v1.Oracle and kstep.v1.Solver, for any gRPC client. They take requests as
// bytes, so that one that is refused, or must wait, is not parsed.
#pragma once

#include "absl/status/statusor.h"
#include "common/process/command_line.h"
#include "kstep/v1/oracle.grpc.pb.h"
#include "kstep/v1/solver.grpc.pb.h"
#include "oracle_service/call.h"

namespace kstep {

FlagGroup QueryFlags();

// Leaves the token empty.
absl::StatusOr<QueryOptions> QueryOptionsFromFlags();

// `calls` must outlive both.
class OracleService final : public v1::Oracle::Service {
 public:
  explicit OracleService(Calls& calls);
};

class SolverService final : public v1::Solver::Service {
 public:
  explicit SolverService(Calls& calls);
};

}  // namespace kstep
