// Accuracy: the share of states whose top-scored move is optimal, with ties broken at random.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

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
  // Among several policies: the states where it alone was right, and where the first alone was.
  int64_t wins = 0, losses = 0;

  // Its accuracy less the first policy's, and Agresti and Min's 95% interval for matched pairs.
  double Lead() const { return static_cast<double>(wins - losses) / policy.states; }
  Range<double> LeadInterval() const;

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

// Several policies' reports on the same states, each beside the first.
using NamedReports = std::vector<std::pair<std::string, AccuracyReport>>;
std::string ComparisonTable(const NamedReports& reports);
std::string ComparisonJson(const NamedReports& reports);

}  // namespace kstep
