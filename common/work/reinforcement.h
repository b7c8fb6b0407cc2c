// The lookahead policy's RL stream: what is sent of episodes, its check, and its gradient.
#pragma once

#include "absl/status/statusor.h"
#include "common/work/episodes.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

// The moves of the episodes that did better or worse than the mean of their `group`.
v1::Rollouts::Moves MovesOf(const Episodes& played, int group, double reward_scale);

absl::Status CheckMoves(const v1::Rollouts::Moves& moves, int64_t most_episodes, int most_flips);

// The shard's parts have passed that check.
absl::StatusOr<v1::ShardGradient> ReinforcementGradient(const Policy& policy,
                                                        const v1::Shard& shard, double clip);

}  // namespace kstep
