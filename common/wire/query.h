// Queries and labels to and from protobuf.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "common/graph/cut.h"
#include "common/search/search.h"

namespace kstep {
namespace v1 {
class Label;
class Query;
}  // namespace v1

// Holds what a Query points to.
struct OwnedQuery {
  Query view() const { return {graph.get(), sides, k, exactly, frozen, with_move_values}; }

  std::shared_ptr<const Graph> graph;
  Sides sides;
  int k = 1;
  bool exactly = false;
  std::vector<Vertex> frozen;
  bool with_move_values = false;
};

// Checks everything; an error starts with the field's name. `shared` serves a query with no graph.
absl::StatusOr<OwnedQuery> FromProto(const v1::Query& proto,
                                     std::shared_ptr<const Graph> shared = nullptr);

void ToProto(const Query& query, v1::Query* proto);
void ToProto(const Label& label, v1::Label* proto);

// Makes an error that starts with a field's name start with "`parent`.field".
absl::Status InField(absl::string_view parent, const absl::Status& status);

}  // namespace kstep
