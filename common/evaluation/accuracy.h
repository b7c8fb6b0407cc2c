// Accuracy: the share of states whose top-scored move is optimal, with ties broken at random.
#pragma once

#include <cstdint>
#include <span>

#include "common/evaluation/draw.h"
#include "common/evaluation/labels.h"
#include "common/graph/random.h"
#include "common/policy/states.h"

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
};

struct AccuracyReport {
  Comparison random;
  Comparison local;
  Comparison improvable;    // The local optima that k flips can improve.
  Comparison greedy_wrong;  // The states of either kind where greedy's move was wrong.

  // Counts every state of the batch as one of `kind`, or, for kMixed, as a local optimum where no
  // free vertex gains and as a random state elsewhere. `scores` has one for each row.
  template <typename Score>
  void Add(const States& states, const Labels& labels, std::span<const Score> scores,
           StateKind kind, Random& ties);

  AccuracyReport& operator+=(const AccuracyReport& other);
};

}  // namespace kstep
