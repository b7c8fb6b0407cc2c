#include "common/work/policy.h"

#include "common/base/status.h"
#include "common/work/zero_gradient.h"

namespace kstep {

absl::StatusOr<v1::ShardGradient> Policy::Differentiate(const States& states,
                                                        StateLoss loss) const {
  v1::ShardGradient result;
  if (states.size() == 0) return result;
  const std::span<float> gradient = ZeroGradient(weights.size(), &result);
  double total = 0;
  const auto derivative = [&](size_t first, size_t end, std::span<float> scores) {
    for (size_t state = first; state < end; ++state) {
      total += loss(
          state, scores.subspan(states.starts[state] - states.starts[first], states.rows(state)));
    }
  };
  KSTEP_RETURN_IF_ERROR(network.AddGradient(weights, states, derivative, gradient));
  result.set_loss(total);
  result.set_states(states.size());
  return result;
}

}  // namespace kstep
