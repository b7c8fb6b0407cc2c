#include "common/wire/query.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"
#include "common/wire/graph.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {

absl::StatusOr<OwnedQuery> FromProto(const v1::Query& proto,
                                     std::shared_ptr<const Problem> shared) {
  if (proto.has_graph()) {
    absl::StatusOr<Problem> graph = FromProto(proto.graph());
    if (!graph.ok()) return InField("graph", graph.status());
    shared = std::make_shared<const Problem>(*std::move(graph));
  }
  if (shared == nullptr) return Invalid("graph: is missing");
  OwnedQuery query = {.problem = std::move(shared),
                      .sides = {proto.sides().begin(), proto.sides().end()},
                      .k = static_cast<int>(std::min<uint32_t>(proto.k(), kMaxFlips + 1)),
                      .exactly = proto.exactly(),
                      .frozen = {proto.frozen().begin(), proto.frozen().end()},
                      .with_move_values = proto.with_move_values()};
  KSTEP_RETURN_IF_ERROR(Check(query.view()));
  return query;
}

void ToProto(const Query& query, v1::Query* proto) {
  ToProto(query.problem->terms(), proto->mutable_graph());
  proto->mutable_sides()->Assign(query.sides.begin(), query.sides.end());
  proto->set_k(query.k);
  proto->set_exactly(query.exactly);
  proto->mutable_frozen()->Assign(query.frozen.begin(), query.frozen.end());
  proto->set_with_move_values(query.with_move_values);
}

void ToProto(const Label& label, v1::Label* proto) {
  proto->set_improvement(label.improvement);
  proto->mutable_first_moves()->Assign(label.first_moves.begin(), label.first_moves.end());
  proto->mutable_trajectory()->Assign(label.trajectory.begin(), label.trajectory.end());
  proto->mutable_move_values()->Assign(label.move_values.begin(), label.move_values.end());
}

}  // namespace kstep
