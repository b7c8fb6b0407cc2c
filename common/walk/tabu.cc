#include "common/walk/tabu.h"

#include <cmath>

namespace kstep {
namespace {

struct Tuning {
  float tenure_off, tenure_on;  // For 500 variables.
  float growth;                 // The power of the variables that they grow by.
  float spread;                 // Of their logarithms, from spell to spell.
  float noise, wear, regret, stiffness, price_rate;
};

constexpr Tuning kFlips = {25, 25, 0.8f, 0.7f, 0.05f, 0.01f, 0, 0, 0};
constexpr Tuning kSparseFlips = {8, 2, 0, 0.7f, 0.05f, 0.03f, 0, 0, 0};
constexpr Tuning kEquality = {8, 3, 0, 0.7f, 0.05f, 0.03f, 0, 0.5f, 0.05f};
constexpr Tuning kGroups = {8, 0.5f, 0, 0.7f, 0.05f, 0.03f, 0.5f, 0, 0};
constexpr Tuning kPermutation = {12, 0.5f, 0.5f, 0.7f, 0.05f, 0.03f, 0, 0, 0};

}  // namespace

// Long tenures leave a valley and short ones find its floor, so spells of each take turns.
WalkRule TabuRule(const Walk& walk, float, int64_t, Random&) {
  const WalkGraph& graph = walk.graph();
  const bool few_on = 5 * walk.state().ones < graph.graph.vertices();
  const Tuning tuning = graph.permutation       ? kPermutation
                  : !graph.groups.empty() ? kGroups
                  : !graph.loads.empty()  ? kEquality
                  : few_on                ? kSparseFlips
                                          : kFlips;
  const float stretch = std::pow(static_cast<float>(graph.graph.vertices()) / 500, tuning.growth) *
                        std::exp(tuning.spread * walk.mood());
  return {.tenure_off = tuning.tenure_off * stretch,
          .tenure_on = tuning.tenure_on * stretch,
          .noise = tuning.noise,
          .wear = tuning.wear,
          .fade = 0.1f,
          .regret = tuning.regret,
          .stiffness = tuning.stiffness,
          .price_rate = tuning.price_rate};
}

}  // namespace kstep
