// The states that `label`, `predict` and `evaluate` are asked about.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/query_file.h"
#include "common/formats/vertex_names.h"
#include "common/policy/model.h"

namespace kstep {

// The file of --queries. It refuses the flags and arguments that describe states another way.
absl::StatusOr<QueryFile> QueryFileFromFlags(const std::vector<std::string>& arguments);

struct NamedQuery {
  OwnedQuery query;  // Checked.
  VertexNames names;
};

// The file that `arguments` names, with --sides and --frozen. --k and --exactly default to the task
// that `model`, if there is one, was trained for.
absl::StatusOr<NamedQuery> NamedQueryFromFlags(const std::vector<std::string>& arguments,
                                               const std::optional<Model>& model = {});

}  // namespace kstep
