#include "common/policy/network.h"

#include <algorithm>
#include <cmath>

namespace kstep {

void Softmax(std::span<float> scores) {
  const float highest = *std::ranges::max_element(scores);
  float total = 0;
  // The floor keeps the products clear of denormal numbers, which are slow.
  for (float& move : scores) total += move = std::exp(std::max(move - highest, -60.0f));
  for (float& move : scores) move = std::isfinite(total) ? move / total : 1.0f / scores.size();
}

void Softmax(const States& states, std::span<float> scores) {
  for (size_t state = 0; state < states.size(); ++state) Softmax(states.Of(state, scores));
}

}  // namespace kstep
