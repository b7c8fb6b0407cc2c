// The models that --model names, with the modules that --network names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/evaluation/predictor.h"

namespace kstep {

struct NamedModel {
  std::string name;
  std::optional<Model> model;  // None if each problem gets the built-in model that suits it.
  Predictor predictor;
};

// At least one. Each flag may be repeated, or list several with commas, and a model may be given as
// NAME=PATH. A model of a module gets the module whose class has that name.
absl::StatusOr<std::vector<NamedModel>> LookaheadModelsFromFlags();

}  // namespace kstep
