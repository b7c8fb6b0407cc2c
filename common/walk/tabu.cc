#include "common/walk/tabu.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

// By TabuKind. A field that means nothing to a kind has drifted at random.
constexpr TabuTuning kTunings[] = {
    {16.2f, 10.9f, 0.516f, 1.47f, 0.0444f, 0.143f, 0.0778f, 0.336f, 0.361f, 0.0694f},     // flips
    {14.3f, 0.0275f, 0.254f, 0.453f, 0.0270f, 0.133f, 0.196f, 0.239f, 0.680f, 0.00700f},  // few on
    {8.04f, 5.00f, 0.0861f, 1.42f, 0.0311f, 0.0134f, 0.0830f, 0.368f, 0.368f, 0.169f},   // equality
    {9.84f, 1.42f, 0.0405f, 0.333f, 0.0484f, 0.0902f, 0.0298f, 0.237f, 0.675f, 0.379f},  // groups
    {3.85f, 0.211f, 0.143f, 0.144f, 0.138f, 0.268f, 0.0988f, 0.221f, 0.329f,
     0.196f},  // permutation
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

WalkRule TabuRule(const Walk& walk, float, int64_t) {
  return TabuRuleWith(kTunings[static_cast<int>(KindOf(walk))], walk);
}

}  // namespace kstep
