#include "common/walk/tabu.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

// By TabuKind.
constexpr TabuTuning kTunings[] = {
    {25, 25, 0.8f, 0.7f, 0.05f, 0.01f, 0.1f, 0, 0, 0},
    {8, 2, 0, 0.7f, 0.05f, 0.03f, 0.1f, 0, 0, 0},
    {8, 3, 0, 0.7f, 0.05f, 0.03f, 0.1f, 0, 0.5f, 0.05f},
    {8, 0.5f, 0, 0.7f, 0.05f, 0.03f, 0.1f, 0.5f, 0, 0},
    {12, 0.5f, 0.5f, 0.7f, 0.05f, 0.03f, 0.1f, 0, 0, 0},
};

}  // namespace

TabuKind KindOf(const Walk& walk) {
  const WalkGraph& graph = walk.graph();
  if (graph.permutation) return TabuKind::kPermutation;
  if (!graph.groups.empty()) return TabuKind::kGroups;
  if (!graph.loads.empty()) return TabuKind::kEquality;
  return 5 * walk.state().ones < graph.graph.vertices() ? TabuKind::kFewOn : TabuKind::kFlips;
}

// Long tenures leave a valley and short ones find its floor, so spells of each take turns.
WalkRule TabuRuleWith(const TabuTuning& tuning, const Walk& walk) {
  const auto variables = static_cast<float>(walk.graph().graph.vertices());
  const float stretch =
      std::pow(variables / 500, tuning.growth) * std::exp(tuning.spread * walk.mood());
  return {.tenure_off = tuning.tenure_off * stretch,
          .tenure_on = tuning.tenure_on * stretch,
          .noise = tuning.noise,
          .wear = tuning.wear,
          .fade = std::min(tuning.fade, 1.f),
          .regret = tuning.regret,
          .stiffness = tuning.stiffness,
          .price_rate = std::min(tuning.price_rate, 1.f)};
}

WalkRule TabuRule(const Walk& walk, float, int64_t, Random&) {
  return TabuRuleWith(kTunings[static_cast<int>(KindOf(walk))], walk);
}

}  // namespace kstep
