// What every binding needs: arrays, exceptions, and calls that let other Python threads run.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/kstep.h"
#include "common/search/batch.h"

namespace kstep::python {

namespace nb = nanobind;

inline constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// A flat array from Python. Its memory is shared unless its type or layout has to change.
template <typename T>
using Input = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <typename T>
std::span<const T> View(const Input<T>& array) {
  return {array.data(), array.size()};
}

// A flat NumPy array that takes over the vector's memory.
template <typename T>
nb::object ToNumPy(std::vector<T> values) {
  values.reserve(1);  // Even an empty array needs an address.
  auto* const owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner).cast();
}

// Raises the exception that kstep._errors gives for it, unless it is OK.
void Raise(const absl::Status& status);

template <typename T>
T OrRaise(absl::StatusOr<T> result) {
  Raise(result.status());
  return *std::move(result);
}

// An enum's value or a ProblemType, from the text that the keyword `option` was given.
template <typename E>
E Named(const char* option, const std::string& text) {
  E value = {};
  std::string error;
  if (!AbslParseFlag(text, &value, &error)) Raise(Invalid("`", option, "`: ", error));
  return value;
}

// Runs work without the GIL. Now and then its stop check takes the GIL back, so that Python's
// signal handlers and `tick` can run. If either raises an exception, the work is told to stop.
class Call {
 public:
  explicit Call(double time_limit = kNoLimit, std::function<void()> tick = {})
      : deadline_(next_check_ - kBetweenChecks + time_limit), tick_(std::move(tick)) {}

  // Returns work(stop), whether or not it was stopped.
  template <typename Work>
  auto Attempt(Work work) {
    thread_ = PyEval_SaveThread();
    const absl::Cleanup restore = [this] { TakeGil(); };
    return work(StopCheck([this] { return ShouldStop(); }));
  }

  // The same, but raises whatever stopped it.
  template <typename Work>
  auto Run(Work work) {
    auto result = Attempt(work);
    if (error_) throw *std::move(error_);
    if (late_) Raise(absl::DeadlineExceededError("the call passed its `timeout`"));
    return result;
  }

  // The exception that stopped the work, or None.
  nb::object error() const { return error_ ? nb::borrow(error_->value()) : nb::none(); }

 private:
  static constexpr double kBetweenChecks = 0.1;

  bool ShouldStop();
  void TakeGil();

  PyThreadState* thread_ = nullptr;
  double next_check_ = SteadySeconds() + kBetweenChecks;
  const double deadline_;
  const std::function<void()> tick_;
  std::optional<nb::python_error> error_;
  bool late_ = false;
};

// Each adds its file's part of the module. python/kstep/_core.pyi lists them all.
void BindProblems(nb::module_& module);
void BindLabels(nb::module_& module);
void BindModels(nb::module_& module);
void BindDataSets(nb::module_& module);
void BindSolving(nb::module_& module);
void BindEnvironment(nb::module_& module);
void BindTraining(nb::module_& module);

}  // namespace kstep::python
