// kstep._core: the library, for the Python package. Users call the package, never this.
#include "common/base/suggest.h"
#include "python/core/calls.h"

NB_MODULE(_core, module) {
  // What a daemon thread or a global still holds at exit is no leak.
  nanobind::set_leak_warnings(false);
  module.def("suggest", [](const std::string& typed, const std::vector<std::string>& known) {
    return kstep::Suggest(typed, known);
  });
  kstep::python::BindProblems(module);
  kstep::python::BindLabels(module);
  kstep::python::BindModels(module);
  kstep::python::BindDataSets(module);
  kstep::python::BindSolving(module);
  kstep::python::BindEnvironment(module);
  kstep::python::BindTraining(module);
}
