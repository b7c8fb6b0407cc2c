// Exact arithmetic on a problem's numbers, for when doubles cannot tell two values apart. Each
// number stands for the shortest decimal that reads as it, which is what its user wrote.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>

#include "common/graph/problem.h"

namespace kstep {

// A count of some power of ten.
using Exact = __int128_t;

template <typename Weight>
Weight Abs(Weight x) {
  if constexpr (std::is_floating_point_v<Weight>) return std::abs(x);  // It has no branch.
  return x < 0 ? -x : x;
}

// digits × 10^exponent, with no zero at the end of the digits.
struct Decimal {
  int64_t digits = 0;
  int exponent = 0;
};
Decimal ShortestDecimal(double x);

// Adds as decimals add, so that 0.1 + 0.2 is 0.3. Returns false if both numbers are meant exactly,
// and their sum has so many digits that a double loses the smaller.
[[nodiscard]] bool AddDecimal(double& sum, double term);
inline constexpr char kLostTerm[] =
    "add up to more digits than a number holds; round the smallest to 0, or lower the largest";

// Part of a problem's graph, as Subgraph makes it, in whole numbers of one unit.
struct ExactGraph {
  // `free` ascend. Sums of up to `headroom` times the size of all the terms will fit.
  ExactGraph(const Problem& problem, std::span<const Vertex> free, std::span<const uint8_t> sides,
             double headroom);

  // A number of units, as a number of the problem's graph.
  double ToDouble(Exact units) const;
  // The other way, rounded towards 0.
  Exact ToUnits(double x) const;

  BasicGraph<Exact> graph;
  int exponent = 0;  // The unit is 10^exponent: the finest that leaves the headroom.
  // Whether some terms have digits below the unit, which takes a span of over 30 digits. Each of
  // those is off by less than one unit.
  bool truncated = false;
  double smallest = 0;  // The size of the smallest term that is not 0.
};

}  // namespace kstep
