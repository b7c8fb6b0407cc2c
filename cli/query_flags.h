// The states that `label`, `predict` and `evaluate` are asked about.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/query_file.h"
#include "common/formats/vertex_names.h"

namespace kstep {

// The file of --queries. It refuses the flags and arguments that describe states another way.
absl::StatusOr<QueryFile> QueryFileFromFlags(const std::vector<std::string>& arguments, Crew& crew);

struct NamedQuery {
  OwnedQuery query;  // Checked.
  VertexNames names;
};

// The graph file that `arguments` names, with --sides, --k, --exactly and --frozen.
absl::StatusOr<NamedQuery> GraphQueryFromFlags(const std::vector<std::string>& arguments);

}  // namespace kstep
