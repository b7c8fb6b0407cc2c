// JSON output.
#pragma once

#include <cmath>
#include <cstdint>

#include "nlohmann/json.hpp"

namespace kstep {

using Json = nlohmann::ordered_json;

// Whole numbers are printed without a fraction.
inline Json Number(double value) {
  if (std::abs(value) < 0x1p53 && value == std::trunc(value)) return static_cast<int64_t>(value);
  return value;
}

}  // namespace kstep
