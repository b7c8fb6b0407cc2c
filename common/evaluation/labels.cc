#include "common/evaluation/labels.h"

#include "common/base/status.h"

namespace kstep {

absl::StatusOr<Labels> LabelStates(const States& states, bool exactly, const StopCheck& stop) {
  Labels labels{.optimal = std::vector<uint8_t>(states.rows())};
  Label label;
  for (size_t state = 0; state < states.size(); ++state) {
    const Landscape landscape = {
        .gains = states.Of(state, states.gains),
        .offsets = std::span(states.offsets).subspan(states.starts[state], states.rows(state) + 1),
        .neighbors = states.neighbors,
        .couplings = states.couplings};
    KSTEP_RETURN_IF_ERROR(FindLabel(landscape, states.steps_left[state], exactly, &label, stop));
    for (const Vertex move : label.first_moves) labels.optimal[states.starts[state] + move] = 1;
    labels.improvements.push_back(label.improvement);
  }
  return labels;
}

}  // namespace kstep
