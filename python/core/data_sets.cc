// Drawn states: as a labelled data set, and as the test of a model.
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>

#include "python/core/labels.h"
#include "python/core/models.h"
#include "python/core/problems.h"

namespace kstep::python {
namespace {

using NamedProblems = std::vector<std::pair<std::string, std::shared_ptr<Problem>>>;

// What is not given comes from the model, if there is one.
DrawOptions MakeOptions(int64_t count, uint64_t seed, std::optional<int> k,
                        std::optional<bool> exactly,
                        const std::map<std::string, std::string>& distribution,
                        const NamedProblems& own, const LoadedModel* model) {
  DrawOptions options = {.count = count, .seed = seed};
  if (model != nullptr && !model->built_in) Raise(AdoptTask(model->model, options));
  options.k = k.value_or(options.k);
  options.exactly = exactly.value_or(options.exactly);
  for (const auto& [name, text] : distribution) {
    Raise(SetOption(options.source.distribution, name, text));
  }
  for (const auto& [name, text] : distribution) {
    if (own.empty() && UsesOption(options.source.distribution, name)) continue;
    Raise(Invalid(
        "`", name, "` has no effect ",
        own.empty() ? "with this `family` or `problem`" : "on `files`: it is for random graphs"));
  }
  for (const auto& [name, problem] : own) Raise(AddProblem(problem, name, options));
  Raise(Check(options));
  return options;
}

struct Drawn {
  std::vector<OwnedQuery> queries;
};

// Returns the states, their problems, their sides and, on request, their labels.
nb::tuple Draw(DrawOptions options, const std::string& kind, bool labelled, bool with_move_values,
               int threads) {
  if (!options.source.HasOneKind()) {
    Raise(Invalid("the problems must be of one kind: all Max-Cut, all QUBO or all Ising"));
  }
  options.kind = Named<StateKind>("kind", kind);
  options.with_move_values = with_move_values;
  ThreadPool pool(OrRaise(ChooseThreads(threads)));
  Drawn drawn = {std::vector<OwnedQuery>(labelled ? 0 : options.count)};
  FlatTerms terms;
  Sides sides;
  LabelArrays labels(labelled ? options.count : 0, 0, false);
  Raise(Call().Run([&](const StopCheck& stop) -> absl::Status {
    // A round's problems are flattened while they are still in the cache.
    constexpr int64_t kRound = 4096;
    struct Sample {
      Terms terms;
      Sides sides;
      Label label;
    };
    std::vector<Sample> samples;
    for (int64_t first = 0; first < options.count; first += kRound) {
      samples.resize(std::min(kRound, options.count - first));
      const auto draw = [&](size_t i, const StopCheck& stop_item) {
        OwnedQuery query = DrawQuery(options, first + i);
        samples[i].terms = query.problem->terms();
        samples[i].sides = query.sides;
        if (labelled) return FindLabel(query.view(), &samples[i].label, stop_item);
        drawn.queries[first + i] = std::move(query);
        return absl::OkStatus();
      };
      KSTEP_RETURN_IF_ERROR(stop() ? Stopped() : pool.ForEach(samples.size(), draw, stop));
      for (size_t i = 0; i < samples.size(); ++i) {
        const size_t start = sides.size();
        terms.Add(samples[i].terms);
        sides.insert(sides.end(), samples[i].sides.begin(), samples[i].sides.end());
        if (!labelled) continue;
        labels.first_moves.resize(sides.size());
        labels.trajectories.resize(sides.size());
        labels.move_values.resize(with_move_values ? sides.size() : 0);
        labels.view().Put(first + i, start, samples[i].label);
      }
    }
    return absl::OkStatus();
  }));
  return nb::make_tuple(std::move(drawn), std::move(terms).Take(), ToNumPy(std::move(sides)),
                        std::move(labels).Take());
}

// `scores` has one for each vertex of each state of each part, in order.
std::string Judge(const std::vector<const Drawn*>& parts, const Input<double>& scores,
                  uint64_t seed, int threads) {
  std::vector<OwnedQuery> queries;
  std::vector<size_t> starts = {0};
  for (const Drawn* part : parts) {
    for (const OwnedQuery& query : part->queries) {
      starts.push_back(starts.back() + queries.emplace_back(query).sides.size());
    }
  }
  if (starts.back() != scores.size()) Raise(Invalid("the scores do not fit the states"));
  const auto scorer = [&](size_t i) -> absl::StatusOr<std::vector<double>> {
    return std::vector<double>(scores.data() + starts[i], scores.data() + starts[i + 1]);
  };
  const auto where = [](size_t i) { return absl::StrCat("state ", i); };
  return AccuracyJson(OrRaise(Call().Run([&](const StopCheck& stop) {
    return Evaluate(queries, scorer, where, seed, threads, stop);
  })));
}

std::string EvaluateModel(const LoadedModel& model, const DrawOptions& options, int threads) {
  const Predictor& predictor = model.lookahead();
  return AccuracyJson(OrRaise(Call().Run(
      [&](const StopCheck& stop) { return Evaluate(predictor, options, threads, stop); })));
}

std::string CompareModels(const std::vector<std::pair<std::string, const LoadedModel*>>& models,
                          const DrawOptions& options, int threads) {
  std::vector<Predictor> predictors;
  for (const auto& [name, model] : models) predictors.push_back(model->lookahead());
  const std::vector<AccuracyReport> reports = OrRaise(Call().Run(
      [&](const StopCheck& stop) { return Compare(predictors, options, threads, stop); }));
  NamedReports named;
  for (size_t i = 0; i < models.size(); ++i) named.emplace_back(models[i].first, reports[i]);
  return ComparisonJson(named);
}

}  // namespace

void BindDataSets(nb::module_& module) {
  nb::class_<DrawOptions>(module, "DrawOptions")
      .def_ro("k", &DrawOptions::k)
      .def_ro("exactly", &DrawOptions::exactly);
  [[maybe_unused]] const nb::class_<Drawn> drawn(module, "Drawn");
  module.def("draw_options", MakeOptions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg().none());
  module.def("draw", Draw);
  module.def("judge", Judge);
  module.def("evaluate", EvaluateModel);
  module.def("compare", CompareModels);
}

}  // namespace kstep::python
