// How long work is told to end early.
#pragma once

#include <functional>

namespace kstep {

// Asked now and then during long work, which ends soon after it says true. It may be empty.
using StopCheck = std::function<bool()>;

}  // namespace kstep
