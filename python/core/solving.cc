// The solver.
#include <nanobind/stl/tuple.h>

#include <atomic>
#include <cmath>

#include "python/core/calls.h"
#include "python/core/models.h"

namespace kstep::python {
namespace {

SolveOptions MakeOptions(const std::string& method, std::optional<double> time_limit,
                         std::optional<int64_t> steps, std::optional<double> target, int threads,
                         uint64_t seed, int samples, bool reduce, bool merge, int k) {
  const SolveOptions options = {.method = Named<Method>("method", method),
                                .time_limit = time_limit,
                                .steps = steps,
                                .target = target,
                                .threads = threads,
                                .seed = seed,
                                .samples = samples,
                                .reduce = reduce,
                                .merge = merge,
                                .k = k};
  Raise(CheckOptions(options));
  return options;
}

// The arguments of kstep.Solution, after its problem.
nb::tuple Fields(const Problem& problem, const Solution& solution) {
  std::vector<int8_t> values;
  values.reserve(solution.samples.size() * problem.variables());
  for (const Sides& sides : solution.samples) {
    for (const uint8_t side : sides) values.push_back(problem.ValueOf(side));
  }
  nb::list trace;
  for (const auto& [seconds, steps, objective] : solution.trace) {
    trace.append(nb::make_tuple(seconds, steps, objective));
  }
  return nb::make_tuple(AbslUnparseFlag(solution.method), ToNumPy(std::move(values)),
                        solution.objectives, trace, solution.seconds, solution.steps,
                        solution.threads, AbslUnparseFlag(solution.ending));
}

const Model* ModelOf(const LoadedModel* loaded) {
  return loaded != nullptr && !loaded->built_in ? &loaded->model : nullptr;
}

// Both return their solutions, and the exception that cut them short, if any. `show` is None, or is
// called now and then with the best objective, or with how many problems have been solved.

nb::tuple SolveOne(const Problem& problem, SolveOptions options, const LoadedModel* model,
                   const std::vector<Input<uint8_t>>& starts,
                   const std::optional<Input<uint8_t>>& fixed, nb::handle show) {
  options.model = ModelOf(model);
  for (const Input<uint8_t>& start : starts) {
    options.starts.emplace_back(start.data(), start.data() + start.size());
  }
  if (fixed) options.fixed.assign(fixed->data(), fixed->data() + fixed->size());
  std::atomic<double> best = NAN;
  options.on_improvement = [&](double objective) { best = objective; };
  Call call(kNoLimit, [&] {
    if (!show.is_none() && !std::isnan(best)) show(best.load());
  });
  const Solution solution = OrRaise(call.Attempt([&](const StopCheck& stop) {
    options.stop = stop;
    return Solve(problem, options);
  }));
  return nb::make_tuple(Fields(problem, solution), call.error());
}

nb::tuple SolveAll(const std::vector<const Problem*>& problems, SolveOptions options,
                   const LoadedModel* model, nb::handle show) {
  options.model = ModelOf(model);
  std::atomic<size_t> solved = 0;
  Call call(kNoLimit, [&] {
    if (!show.is_none()) show(solved.load());
  });
  const std::vector<Solution> solutions = OrRaise(call.Attempt([&](const StopCheck& stop) {
    options.stop = stop;
    return SolveMany(problems, options, [&] { ++solved; });
  }));
  nb::list all;
  for (size_t i = 0; i < solutions.size(); ++i) all.append(Fields(*problems[i], solutions[i]));
  return nb::make_tuple(all, call.error());
}

std::string TraceCsv(const Problem& problem,
                     const std::vector<std::tuple<double, int64_t, double>>& points) {
  std::vector<TracePoint> trace;
  for (const auto& [seconds, steps, best] : points) trace.push_back({seconds, steps, best});
  return FormatTrace(problem, trace);
}

}  // namespace

void BindSolving(nb::module_& module) {
  nb::class_<SolveOptions>(module, "SolveOptions").def("unused", [](const SolveOptions& options) {
    return UnusedOptions(options.method);
  });
  const auto any = nb::arg().none();
  module.def("solve_options", MakeOptions, nb::arg(), any, any, any, nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("parse_time_limit",
             [](const std::string& text) { return OrRaise(ParseTimeLimit(text)); });
  module.def("solve", SolveOne, nb::arg(), nb::arg(), any, nb::arg(), any, any);
  module.def("solve_many", SolveAll, nb::arg(), nb::arg(), any, any);
  module.def("format_trace", TraceCsv);
}

}  // namespace kstep::python
