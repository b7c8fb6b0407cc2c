#include "common/solve/round_lengths.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

// These are in sweeps, and were tuned on generated graphs.
constexpr double kShortestRound = 160;
constexpr double kLongestRound = 30000;
constexpr double kLongestFirstRound = 400;
constexpr double kShortestDenseRound = 4000;  // Of a large graph.
constexpr double kAlwaysWorthReheats = 1500;

// A graph of n vertices starts with rounds of n² / this, and they never pass n times the next.
constexpr double kSquaresForASweep = 5000;
constexpr double kMostForAVertex = 5;
constexpr double kAloneFactor = 4;  // One replica needs longer rounds than 32 that are selected.

constexpr double kRampGrowth = 9;
// These balance when about one round in nine finds the best cut again.
constexpr double kGrowth = 1.07;
constexpr double kShrinkage = 0.6;
constexpr double kMergedGrowth = 1.25;

}  // namespace

RoundLengths::RoundLengths(const SweepGraph& swept) : ramp_(kLongestFirstRound) {
  const auto n = static_cast<double>(swept.vertices.size());
  const double factor = swept.replicas() == 1 ? kAloneFactor : 1;
  shortest_ = std::min(factor * std::max(n * n / kSquaresForASweep, kShortestRound),
                       swept.kernel == Kernel::kDense ? kShortestDenseRound : kLongestRound);
  longest_ = std::clamp(factor * kMostForAVertex * n, shortest_, kLongestRound);
  length_ = shortest_;
}

double RoundLengths::Next(double left) {
  // Lengths are reckoned back from the end, so that the last round is a whole one.
  double sweeps = left < 100 * length_ ? left / std::max(std::floor(left / length_), 1.0) : length_;
  while (sweeps > ramp_) sweeps /= kRampGrowth;
  ramp_ = std::max(ramp_, 2 * kRampGrowth * sweeps);
  return sweeps;
}

void RoundLengths::Record(double cut, double best_before) {
  const double rounding = 1e-12 * std::abs(cut);
  if (cut > best_before + rounding) return;
  const bool again = cut >= best_before - rounding;
  length_ *= merged_ ? kMergedGrowth : again ? kShrinkage : kGrowth;
  length_ = std::clamp(length_, shortest_, longest_);
}

void RoundLengths::StartMerged(double sweeps) {
  merged_ = true;
  length_ = shortest_ = std::min(sweeps, longest_);
}

bool RoundLengths::WorthReheats(double sweeps) const {
  return sweeps >= kAlwaysWorthReheats || (!merged_ && sweeps >= shortest_ / 2);
}

}  // namespace kstep
