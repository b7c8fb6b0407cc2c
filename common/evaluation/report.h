// Accuracy: the share of states whose top-scored move is optimal, with ties broken at random.
#pragma once

#include <cstdint>
#include <string>

#include "common/base/names.h"

namespace kstep {

struct Tally {
  int64_t correct = 0;
  int64_t states = 0;

  double share() const { return states == 0 ? 0 : static_cast<double>(correct) / states; }
  // Wilson's score interval, `z` standard errors wide on each side: 95% by default.
  Range<double> Interval(double z = 1.96) const;
};

// A policy beside plain greedy, on the same states.
struct Comparison {
  Tally policy;
  Tally greedy;

  Comparison& operator+=(const Comparison& other);
};

struct AccuracyReport {
  Comparison random;
  Comparison local;
  Comparison improvable;    // The local optima that k flips can improve.
  Comparison greedy_wrong;  // The states of either kind where greedy's move was wrong.

  AccuracyReport& operator+=(const AccuracyReport& other);
};

std::string AccuracyTable(const AccuracyReport& report);

// Its keys are those of metrics.jsonl. A kind with no states has null figures.
std::string AccuracyJson(const AccuracyReport& report);

}  // namespace kstep
