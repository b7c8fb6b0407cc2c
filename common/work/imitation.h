// The lookahead policy's IL stream: its check, and its gradient.
#pragma once

#include "absl/status/statusor.h"
#include "common/work/policy.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

absl::Status CheckLabels(const v1::LabelledStates& labelled, int most_states);

// The shard's parts have passed that check.
absl::StatusOr<v1::ShardGradient> ImitationGradient(const Policy& policy, const v1::Shard& shard);

}  // namespace kstep
