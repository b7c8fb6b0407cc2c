// The shipped models, which are built into the library.
#pragma once

#include "absl/strings/string_view.h"
#include "common/graph/problem.h"
#include "common/policy/model.h"

namespace kstep {

inline constexpr char kSweepModel[] = "sweep";
// One lookahead model is for the stated task, and one for every other problem.
inline constexpr char kTaskModel[] = "lookahead";
inline constexpr char kGeneralModel[] = "lookahead_general";

// The model of models/NAME.kstep, for one of those names.
const Model& BuiltInModel(absl::string_view name);

// The name of the lookahead model that suits this problem.
absl::string_view LookaheadModelFor(const Problem& problem);

}  // namespace kstep
