// The oracle's part of a work unit. task.h declares it.
#include <algorithm>

#include "common/base/status.h"
#include "common/evaluation/labels.h"
#include "common/wire/graph_hash.h"
#include "common/wire/states.h"
#include "common/work/scored_states.h"
#include "common/work/task.h"

namespace kstep {
namespace {

// The states where the policy is likeliest to miss the label, which are those of highest loss.
std::vector<uint32_t> Hardest(const States& states, const Labels& labels,
                              std::span<const float> probabilities, size_t count) {
  std::vector<float> ease;
  for (uint32_t state = 0; state < states.size(); ++state) {
    // The chance of a miss keeps its precision where the chance of a hit rounds to 1.
    float miss = 0;
    for (size_t row = states.starts[state]; row < states.starts[state + 1]; ++row) {
      miss += probabilities[row] * (1 - labels.optimal[row]);
    }
    ease.push_back(-miss);
  }
  return Lowest(ease, count);
}

void KeepOneMember(std::span<uint8_t> label, Random& random) {
  int64_t skip = random.Below(std::ranges::count(label, 1));
  for (uint8_t& member : label) member = member && skip-- == 0;
}

}  // namespace

absl::StatusOr<v1::LabelledStates> Screen(const v1::Candidates& candidates) {
  KSTEP_RETURN_IF_ERROR(Check(candidates.states()));
  States states;
  AppendFromProto(candidates.states(), &states);
  const std::span<const float> probabilities(candidates.probabilities().data(),
                                             candidates.probabilities_size());
  if (probabilities.size() != states.rows() || candidates.keep() > states.size() ||
      (!candidates.inputs().empty() && candidates.inputs_size() != states.size()) ||
      !std::ranges::all_of(probabilities, [](float p) { return p >= 0 && p <= 1; })) {
    return Invalid("candidates: the probabilities, inputs or number to keep do not fit the states");
  }
  KSTEP_ASSIGN_OR_RETURN(Labels labels, LabelStates(states, candidates.exactly()));

  v1::LabelledStates labelled;
  States kept;
  Random random({candidates.one_member_seed()});
  for (const uint32_t state : Hardest(states, labels, probabilities, candidates.keep())) {
    kept.Add(states, state);
    if (!candidates.inputs().empty()) *labelled.add_inputs() = candidates.inputs(state);
    const std::span<uint8_t> label = states.Of(state, labels.optimal);
    if (candidates.has_one_member_seed()) KeepOneMember(label, random);
    labelled.mutable_optimal()->append(label.begin(), label.end());
  }
  ToProto(kept, labelled.mutable_states());
  labelled.set_screened(states.size());
  return labelled;
}

std::string ScreenProbe() {
  Settings settings;
  settings.unit_starts = settings.unit_labels = settings.screen = 4;
  settings.weights = {{Weights::kUnit, Weights::kGaussian}};
  settings.label = LabelRule::kOne;
  const std::unique_ptr<Task> task = MakeTask(settings, {});
  const auto output = task->Act({}, *task->InitialWeights());
  return ContentHash(Screen(*output->candidates)->SerializeAsString());
}

}  // namespace kstep
