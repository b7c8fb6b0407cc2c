#include "python/core/models.h"

#include <nanobind/stl/map.h>

#include "common/model/built_in.h"
#include "common/policy/features.h"
#include "python/core/labels.h"

namespace kstep::python {
namespace {

nb::tuple PredictOne(const LoadedModel& model, const Problem& problem, const Input<uint8_t>& sides,
                     int64_t k, bool exactly, const std::vector<Vertex>& frozen) {
  const Predictor& predictor = model.lookahead();
  const Query query = QueryOf(problem, sides, k, exactly, frozen);
  Prediction prediction =
      OrRaise(Call().Run([&](const StopCheck&) { return predictor.Predict(query); }));
  return nb::make_tuple(prediction.move, prediction.gain,
                        ToNumPy(std::move(prediction.probabilities)),
                        ToNumPy(std::move(prediction.scores)));
}

// Calls use(i, first_vertex, query) for each state, on every core.
template <typename Use>
void ForEachState(const Batch& batch, Use use) {
  ThreadPool pool(OrRaise(ChooseThreads(0)));
  Raise(Call().Run([&](const StopCheck& stop) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const PackedBatch opened, batch.Open());
    const auto one = [&](size_t i, const StopCheck&) {
      const absl::StatusOr<OwnedQuery> query = opened.Get(i);
      const absl::Status status =
          query.ok() ? use(i, opened.first_vertex(i), query->view()) : query.status();
      return status.ok() ? status : At(absl::StrCat("state ", i), status);
    };
    return pool.ForEach(opened.size(), one, stop);
  }));
}

nb::tuple PredictBatch(const LoadedModel& model, nb::handle given) {
  const Predictor& predictor = model.lookahead();
  const Batch batch(given);
  std::vector<int64_t> moves(batch.queries().states);
  std::vector<double> gains(moves.size());
  std::vector<float> probabilities(batch.queries().sides.size()), scores(probabilities.size());
  ForEachState(batch, [&](size_t i, size_t first, const Query& query) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const Prediction prediction, predictor.Predict(query));
    moves[i] = prediction.move;
    gains[i] = prediction.gain;
    std::ranges::copy(prediction.probabilities, &probabilities[first]);
    std::ranges::copy(prediction.scores, &scores[first]);
    return absl::OkStatus();
  });
  return nb::make_tuple(ToNumPy(std::move(moves)), ToNumPy(std::move(gains)),
                        ToNumPy(std::move(probabilities)), ToNumPy(std::move(scores)));
}

nb::object InputsOf(nb::handle given) {
  const Batch batch(given);
  std::vector<float> inputs(batch.queries().sides.size() * kInputs);
  ForEachState(batch, [&](size_t, size_t first, const Query& query) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const std::vector<float> rows, NetworkInputs(query));
    std::ranges::copy(rows, &inputs[first * kInputs]);
    return absl::OkStatus();
  });
  return ToNumPy(std::move(inputs));
}

nb::list TensorsOf(const LoadedModel& loaded) {
  nb::list tensors;
  for (const auto& [name, shape, values] : loaded.model.tensors) {
    tensors.append(nb::make_tuple(name, shape, ToNumPy(values)));
  }
  return tensors;
}

}  // namespace

void BindModels(nb::module_& module) {
  nb::class_<LoadedModel>(module, "Model")
      .def_ro("built_in", &LoadedModel::built_in)
      .def_prop_ro("policy", [](const LoadedModel& m) { return AbslUnparseFlag(m.model.policy); })
      .def_prop_ro("settings", [](const LoadedModel& m) { return m.model.settings; })
      .def_prop_ro("updates", [](const LoadedModel& m) { return m.model.updates; })
      .def("tensors", TensorsOf)
      .def("encode",
           [](const LoadedModel& m) {
             const std::string bytes = EncodeModel(m.model);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("predict", PredictOne)
      .def("predict_batch", PredictBatch);
  module.def("default_model", [] { return LoadedModel(BuiltInModel(kGeneralModel), true); });
  module.attr("BUILT_IN") = nb::make_tuple(kTaskModel, kGeneralModel, kSweepModel);
  module.def("built_in_model",
             [](const std::string& name) { return LoadedModel(BuiltInModel(name), false); });
  module.def("read_model", [](const nb::bytes& path) {
    return LoadedModel(OrRaise(ReadModel(std::string(path.c_str(), path.size()))), false);
  });
  module.def("decode_model", [](const nb::bytes& bytes) {
    return LoadedModel(OrRaise(DecodeModel({bytes.c_str(), bytes.size()})), false);
  });
  module.attr("INPUTS") = kInputs;
  module.def("inputs", InputsOf);
}

}  // namespace kstep::python
