// The largest absolute value of some weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace kstep {

// It is at least `least`, so that the caller may divide by it.
inline double LargestSize(std::span<const double> terms, double least) {
  return std::transform_reduce(
      terms.begin(), terms.end(), least, [](double a, double b) { return std::max(a, b); },
      [](double term) { return std::abs(term); });
}

}  // namespace kstep
