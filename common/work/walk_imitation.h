// The walk's IL stream. A state is the moves that the policy scores highest at some moment of a
// walk, and its label is the members of the best set of exactly k of them.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "common/policy/states.h"
#include "common/walk/walk.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

class WalkCandidates {
 public:
  explicit WalkCandidates(int k) : k_(k) {}

  // Walks on by the policy for that many spans, and notes `count` states evenly along the way.
  void Collect(Walk walk, std::span<const float> weights, double spans, int count);

  v1::Candidates Propose(int keep);

 private:
  void Note(const Walk& walk, std::span<const float> weights, float progress, int64_t length);

  int k_;
  States states_;
  v1::Candidates candidates_;
};

absl::Status CheckWalkLabels(const v1::LabelledStates& labelled, int most_states);

// The shard's states have passed that check.
v1::ShardGradient WalkImitationGradient(const v1::Shard& shard, std::span<const float> weights);

}  // namespace kstep
