#include "common/work/episodes.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"

namespace kstep {
namespace {

uint32_t Sample(std::span<const float> probabilities, Random& random) {
  double left = random.Uniform();
  for (uint32_t row = 0; row < probabilities.size(); ++row) {
    left -= probabilities[row];
    if (left < 0) return row;
  }
  // Rounding left the sum just short of 1.
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

}  // namespace

absl::StatusOr<Episodes> Play(const Policy& policy, States starts, int group, bool exactly,
                              Random& random) {
  constexpr uint32_t kUnseen = ~uint32_t{0};
  const uint32_t steps = starts.steps_left.front();
  Episodes played{.episodes = std::vector<Episode>(starts.size() * group)};
  std::vector<uint32_t> at(played.episodes.size());  // Each episode's state in `level`.
  std::vector<double> improvements(at.size());
  for (size_t i = 0; i < at.size(); ++i) {
    at[i] = i / group;
    played.episodes[i].moves.reserve(steps);
  }

  ScoredStates scored{std::move(starts)};
  States& level = scored.states;
  for (uint32_t step = 0; step < steps; ++step) {
    KSTEP_RETURN_IF_ERROR(scored.Score(policy));
    // Episodes that make the same move share the next state, and so its forward pass.
    States next;
    std::vector<uint32_t> leads_to(level.rows(), kUnseen);
    for (size_t i = 0; i < at.size(); ++i) {
      Episode& episode = played.episodes[i];
      const uint32_t state = at[i], row = Sample(level.Of(state, scored.probabilities), random);
      episode.moves.push_back({static_cast<uint32_t>(played.met.states.size() + state), row});
      improvements[i] += level.Of(state, level.gains)[row] / level.scales[state].typical;
      if (exactly || step == 0 || improvements[i] > episode.result) {
        episode.result = improvements[i];
      }
      uint32_t& child = level.Of(state, leads_to)[row];
      if (child == kUnseen && step + 1 < steps) {
        child = next.size();
        next.AddAfterFlip(level, state, row);
        played.ways.push_back(episode.moves.back());
      }
      at[i] = child;
    }
    for (size_t state = 0; state < level.size(); ++state) played.met.Add(scored, state);
    level = std::move(next);
  }
  return played;
}

}  // namespace kstep
