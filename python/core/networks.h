// A user's module that lives in this process.
#pragma once

#include "common/policy/network.h"
#include "python/core/calls.h"

namespace kstep::python {

// `answer` is what kstep._in_process.serve returns, or None for no module, which gives null. Any
// thread may use the network, but none may hold the GIL while it does.
std::shared_ptr<const Network> NetworkOf(nb::object answer, bool on_gpu);

}  // namespace kstep::python
