// The shipped models, which are built into the library.
#pragma once

#include <array>

#include "absl/strings/string_view.h"
#include "common/graph/problem.h"
#include "common/policy/lookahead.h"

namespace kstep {

inline constexpr char kSweepModel[] = "sweep";
inline constexpr char kLatticeSweepModel[] = "sweep_lattice";
inline constexpr char kWalkModel[] = "walk";
// The lookahead models: for the stated task, for every other problem, and for k above 3.
inline constexpr char kTaskModel[] = "lookahead";
inline constexpr char kGeneralModel[] = "lookahead_general";
inline constexpr char kDeepModel[] = "lookahead_deep";
inline constexpr std::array kBuiltInModels = {kTaskModel,  kGeneralModel,      kDeepModel,
                                              kSweepModel, kLatticeSweepModel, kWalkModel};

// The model of models/NAME.kstep, for one of those names. It is decoded on first use.
const Model& BuiltInModel(absl::string_view name);
const LookaheadPolicy& BuiltInPolicy(absl::string_view name);

// The name of the lookahead model that suits this problem and this many flips.
absl::string_view LookaheadModelFor(const Problem& problem, int k);

}  // namespace kstep
