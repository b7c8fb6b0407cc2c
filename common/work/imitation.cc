#include "common/work/imitation.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/wire/states.h"
#include "common/work/losses.h"

namespace kstep {

absl::Status CheckLabels(const v1::LabelledStates& labelled, int most_states) {
  const v1::States& states = labelled.states();
  KSTEP_RETURN_IF_ERROR(Check(states));
  if (states.sizes().empty() || states.sizes_size() > most_states ||
      labelled.optimal().size() != states.gains_size()) {
    return Invalid("labelled states: lengths disagree");
  }
  const char* next = labelled.optimal().data();
  for (const uint32_t size : states.sizes()) {
    const std::span label(std::exchange(next, next + size), size);
    const auto members = std::ranges::count(label, 1);
    if (members == 0 || members + std::ranges::count(label, 0) != size) {
      return Invalid("labelled states: a label is empty or malformed");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ShardGradient> ImitationGradient(const Policy& policy, const v1::Shard& shard) {
  States states;
  std::vector<uint8_t> optimal;
  uint32_t screened = 0;
  for (const v1::LabelledStates& labelled : shard.labelled()) {
    AppendFromProto(labelled.states(), &states);
    optimal.insert(optimal.end(), labelled.optimal().begin(), labelled.optimal().end());
    screened += labelled.screened();
  }
  KSTEP_ASSIGN_OR_RETURN(v1::ShardGradient result,
                         policy.Differentiate(states, [&](size_t state, std::span<float> scores) {
                           return ImitationLoss(states.Of(state, optimal), scores);
                         }));
  result.set_terms(states.size());
  result.set_screened(screened);
  return result;
}

}  // namespace kstep
