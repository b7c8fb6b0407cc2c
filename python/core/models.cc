#include "python/core/models.h"

#include <nanobind/stl/map.h>

#include "common/model/built_in.h"
#include "common/policy/features.h"
#include "python/core/labels.h"
#include "python/core/networks.h"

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

// Calls use(opened, first, queries) for runs of up to `size` consecutive states, on every core.
template <typename Use>
void ForEachRun(const Batch& batch, size_t size, Use use) {
  ThreadPool pool(OrRaise(ChooseThreads(0)));
  Raise(Call().Run([&](const StopCheck& stop) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const PackedBatch opened, batch.Open());
    const auto one = [&](size_t run, const StopCheck&) -> absl::Status {
      const size_t first = run * size;
      std::vector<OwnedQuery> owned(std::min(size, opened.size() - first));
      std::vector<Query> queries;
      for (size_t i = 0; i < owned.size(); ++i) {
        absl::StatusOr<OwnedQuery> query = opened.Get(first + i);
        if (!query.ok()) return At(absl::StrCat("state ", first + i), query.status());
        queries.push_back((owned[i] = *std::move(query)).view());
      }
      const absl::Status status = use(opened, first, queries);
      return status.ok() || size > 1 ? status : At(absl::StrCat("state ", first), status);
    };
    return pool.ForEach((opened.size() + size - 1) / size, one, stop);
  }));
}

nb::tuple PredictBatch(const LoadedModel& model, nb::handle given) {
  const Predictor& predictor = model.lookahead();
  const Batch batch(given);
  std::vector<int64_t> moves(batch.queries().states);
  std::vector<double> gains(moves.size());
  std::vector<float> probabilities(batch.queries().sides.size()), scores(probabilities.size());
  const size_t vertices = scores.size() / std::max<size_t>(moves.size(), 1);
  const auto predict = [&](const PackedBatch& opened, size_t i,
                           std::span<const Query> queries) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(auto each, predictor.Scores(queries));
    for (size_t j = 0; j < queries.size(); ++i, ++j) {
      KSTEP_ASSIGN_OR_RETURN(const Prediction prediction,
                             PredictionOf(queries[j], std::move(each[j])));
      moves[i] = prediction.move;
      gains[i] = prediction.gain;
      std::ranges::copy(prediction.probabilities, &probabilities[opened.first_vertex(i)]);
      std::ranges::copy(prediction.scores, &scores[opened.first_vertex(i)]);
    }
    return absl::OkStatus();
  };
  ForEachRun(batch, predictor.BatchSize(vertices * vertices / 2), predict);
  return nb::make_tuple(ToNumPy(std::move(moves)), ToNumPy(std::move(gains)),
                        ToNumPy(std::move(probabilities)), ToNumPy(std::move(scores)));
}

// Also returns how many there are for each vertex.
nb::tuple InputsOf(nb::handle given, bool continuations) {
  const Batch batch(given);
  const int count = CountInputs(continuations);
  std::vector<float> inputs(batch.queries().sides.size() * count);
  ForEachRun(batch, 1,
             [&](const PackedBatch& opened, size_t i, const auto& queries) -> absl::Status {
               KSTEP_ASSIGN_OR_RETURN(const std::vector<float> rows,
                                      NetworkInputs(queries[0], continuations));
               std::ranges::copy(rows, &inputs[opened.first_vertex(i) * count]);
               return absl::OkStatus();
             });
  return nb::make_tuple(ToNumPy(std::move(inputs)), count);
}

LoadedModel WithNetwork(const LoadedModel& loaded, nb::object answer, bool on_gpu) {
  LoadedModel joined(loaded.model, false, NetworkOf(std::move(answer), on_gpu));
  Raise(joined.predictor.status());
  return joined;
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
      .def("with_network", WithNetwork)
      .def("predict", PredictOne)
      .def("predict_batch", PredictBatch);
  module.def("default_model", [] { return LoadedModel(BuiltInModel(kGeneralModel), true); });
  module.def("read_model", [](const nb::bytes& path) {
    return LoadedModel(OrRaise(ReadModel(std::string(path.c_str(), path.size()))), false);
  });
  module.def("decode_model", [](const nb::bytes& bytes) {
    return LoadedModel(OrRaise(DecodeModel({bytes.c_str(), bytes.size()})), false);
  });
  module.def("inputs", InputsOf);
}

}  // namespace kstep::python
