// Tabu search, as a way to steer the walk: the baseline that the learned policy must beat.
#pragma once

#include <array>

#include "common/walk/walk.h"

namespace kstep {

// Each kind of problem has a tuning of its own. bench/tune_tabu.cc finds them.
enum class TabuKind { kFlips, kFewOn, kEquality, kGroups, kPermutation };
inline auto Names(TabuKind) {
  return std::array{"flips", "few on", "equality", "groups", "permutation"};
}

TabuKind KindOf(const Walk& walk);

// As in WalkRule, but for `growth` and `spread`.
struct TabuTuning {
  float tenure_off, tenure_on;  // For 500 variables.
  float growth;                 // The power of the number of variables that tenures grow by.
  float spread;                 // Of their logarithms, from one spell to the next.
  float noise, wear, fade, regret, stiffness, price_rate;
};

WalkRule TabuRuleWith(const TabuTuning& tuning, const Walk& walk);

// A Steering, with the tuning for the walk's kind.
WalkRule TabuRule(const Walk& walk, float progress, int64_t length);

}  // namespace kstep
