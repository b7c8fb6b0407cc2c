// Turns Torch's exceptions into a status.
#pragma once

#include <c10/util/Exception.h>

#include "common/base/status.h"

namespace kstep {

// `call` returns a Status or a StatusOr.
template <typename Call>
auto Guarded(Call call) -> decltype(call()) {
  try {
    return call();
  } catch (const c10::Error& error) {
    return absl::InternalError(absl::StrCat("LibTorch: ", error.what_without_backtrace()));
  }
}

}  // namespace kstep
