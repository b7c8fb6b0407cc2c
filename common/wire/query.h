// Queries and labels to and from protobuf.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "common/search/search.h"

namespace kstep {
namespace v1 {
class Label;
class Query;
}  // namespace v1

// Checks everything; an error starts with the field's name. `shared` serves a query with no graph.
absl::StatusOr<OwnedQuery> FromProto(const v1::Query& proto,
                                     std::shared_ptr<const Problem> shared = nullptr);

void ToProto(const Query& query, v1::Query* proto);
void ToProto(const Label& label, v1::Label* proto);

}  // namespace kstep
