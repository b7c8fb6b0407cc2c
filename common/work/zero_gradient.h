#pragma once

#include <algorithm>
#include <span>

#include "kstep/v1/work.pb.h"

namespace kstep {

// Gives `result` a gradient of zeros, and returns it to be added to.
inline std::span<float> ZeroGradient(size_t size, v1::ShardGradient* result) {
  result->mutable_gradient()->Reserve(size);
  const std::span gradient(result->mutable_gradient()->AddNAlreadyReserved(size), size);
  std::ranges::fill(gradient, 0);
  return gradient;
}

}  // namespace kstep
