// A whole run inside this process, for kstep.train(actors=0).
#include <nanobind/stl/map.h>

#include "learner/cluster/local_cluster.h"
#include "learner/run.h"
#include "python/core/networks.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace kstep::python {
namespace {

// `open_module(torch_threads)` gives NetworkOf's argument. `show` is a Progress::Sink.
void Train(const std::map<std::string, std::string>& given, const std::vector<std::string>& graphs,
           const std::string& class_name, const nb::callable& open_module, bool on_gpu,
           const std::string& log_level, const nb::callable& show) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("kstep", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_pattern("%n %l: %v");
  spdlog::set_level(spdlog::level::from_str(log_level));
  std::set<std::string> typed;
  for (const auto& [name, text] : given) typed.insert(name);
  RunOptions options = OrRaise(ParseRunOptions(given, typed));
  options.graphs = graphs;
  options.request.network = class_name;
  options.on_gpu = on_gpu;

  // An exception in Python, such as Ctrl-C's, stops the run, which saves itself first.
  std::stop_source stop;
  std::optional<nb::python_error> error;
  const auto in_python = [&](auto call) {
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      call();
    } catch (nb::python_error& raised) {
      if (!error) error.emplace(std::move(raised));
    }
    return !error;
  };
  options.progress = [&](int64_t update, int64_t last, const std::string& summary) {
    if (!in_python([&] { show(update, last, summary); })) stop.request_stop();
  };
  const auto open =
      [&](const Settings& settings) -> absl::StatusOr<std::shared_ptr<const Network>> {
    std::shared_ptr<const Network> network;
    if (in_python([&] { network = NetworkOf(open_module(settings.torch_threads), on_gpu); })) {
      return network;
    }
    return Stopped();
  };
  const auto start = [](const Task& task, const BatchShape& shape, const auto&...) {
    return MakeLocalCluster(task, shape);
  };
  const absl::Status status = Call().Run([&](const StopCheck&) {
    return RunLearner(options, open, start, stop.get_token()).status();
  });
  if (error) throw *std::move(error);
  Raise(status);
}

}  // namespace

void BindTraining(nb::module_& module) { module.def("train", Train); }

}  // namespace kstep::python
