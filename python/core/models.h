// A model as Python holds it.
#pragma once

#include "python/core/calls.h"

namespace kstep::python {

struct LoadedModel {
  // With `built_in`, each problem gets the built-in network that suits it.
  LoadedModel(Model loaded, bool built_in, std::shared_ptr<const Network> network = nullptr)
      : model(std::move(loaded)),
        built_in(built_in),
        predictor(Predictor::Create(built_in ? nullptr : &model, std::move(network))) {}

  // Raises an exception unless it is a lookahead model.
  const Predictor& lookahead() const {
    Raise(predictor.status());
    return *predictor;
  }

  const Model model;
  const bool built_in;
  const absl::StatusOr<Predictor> predictor;
};

}  // namespace kstep::python
