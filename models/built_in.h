// The shipped models, which are built into the programs.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/graph/graph.h"
#include "common/policy/model.h"

namespace kstep {

// The model of models/NAME.kstep.
absl::StatusOr<Model> BuiltInModel(absl::string_view name);

// One lookahead model is for the stated task, and one for every other graph.
inline constexpr char kTaskModel[] = "lookahead";
inline constexpr char kGeneralModel[] = "lookahead_general";

// The name of the one that suits this graph.
absl::string_view LookaheadModelFor(const Graph& graph);

}  // namespace kstep
