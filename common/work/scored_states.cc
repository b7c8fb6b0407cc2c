#include "common/work/scored_states.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/base/status.h"

namespace kstep {

absl::Status ScoredStates::Score(const Policy& policy) {
  KSTEP_ASSIGN_OR_RETURN(probabilities, policy.network.Scores(policy.weights, states));
  Softmax(states, probabilities);
  return absl::OkStatus();
}

void ScoredStates::Add(const ScoredStates& from, size_t state) {
  states.Add(from.states, state);
  const std::span<const float> moves = from.states.Of(state, from.probabilities);
  probabilities.insert(probabilities.end(), moves.begin(), moves.end());
}

std::vector<uint32_t> Lowest(std::span<const float> values, size_t count) {
  std::vector<uint32_t> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::partial_sort(places, places.begin() + count, {},
                            [&](uint32_t place) { return std::pair(values[place], place); });
  places.resize(count);
  return places;
}

}  // namespace kstep
