#include "common/wire/graph.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/graph/arrays.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {

void ToProto(const Terms& terms, v1::Graph* proto) {
  proto->Clear();
  proto->set_vertices(terms.variables);
  const bool weighted = std::ranges::any_of(terms.couplings, [](auto& e) { return e.weight != 1; });
  for (const auto& [u, v, weight] : terms.couplings) {
    proto->add_u(u);
    proto->add_v(v);
    if (weighted) proto->add_weights(weight);
  }
  proto->mutable_linear()->Assign(terms.linear.begin(), terms.linear.end());
  proto->set_problem(static_cast<v1::Problem>(terms.kind));
  proto->set_offset(terms.offset);
}

absl::StatusOr<Problem> FromProto(const v1::Graph& proto) {
  const auto view = [](const auto& field) { return std::span(field.data(), field.size()); };
  KSTEP_ASSIGN_OR_RETURN(const ProblemKind kind, KindFromProto(proto.problem()));
  return ProblemFromArrays({kind, proto.vertices(), view(proto.u()), view(proto.v()),
                            view(proto.weights()), view(proto.linear()), proto.offset()});
}

absl::StatusOr<ProblemKind> KindFromProto(int problem) {
  static_assert(v1::QUBO == static_cast<int>(ProblemKind::kQubo) &&
                v1::ISING == static_cast<int>(ProblemKind::kIsing));
  if (v1::Problem_IsValid(problem)) return static_cast<ProblemKind>(problem);
  return Invalid("problem: must be MAXCUT, QUBO or ISING");
}

}  // namespace kstep
