#include "python/core/calls.h"

#include <chrono>
#include <thread>

namespace kstep::python {

void Raise(const absl::Status& status) {
  if (status.ok()) return;
  // A message may quote a file's name, which need not be UTF-8.
  const nb::bytes message(status.message().data(), status.message().size());
  const nb::object error = nb::module_::import_("kstep._errors")
                               .attr("from_status")(static_cast<int>(status.code()),
                                                    message.attr("decode")("utf-8", "replace"));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

// While the interpreter ends, it answers a daemon thread that asks for the GIL by unwinding its
// stack, which would abort the process. Such a thread sleeps here until the process is gone.
void Call::TakeGil() {
  absl::Cleanup sleep = [] {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  };
  PyEval_RestoreThread(thread_);
  std::move(sleep).Cancel();
}

bool Call::ShouldStop() {
  if (error_ || late_) return true;
  const double now = SteadySeconds();
  late_ = now > deadline_;
  if (late_ || now < next_check_) return late_;
  next_check_ = now + kBetweenChecks;
  TakeGil();
  const absl::Cleanup release = [this] { thread_ = PyEval_SaveThread(); };
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (tick_) tick_();
  } catch (nb::python_error& error) {
    error_.emplace(std::move(error));
  }
  return error_.has_value();
}

}  // namespace kstep::python
