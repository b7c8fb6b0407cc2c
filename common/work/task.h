// What is being trained, as workers see it. A work unit is a pure function of the job, its id and
// the weights, so any worker may compute it, any number of times.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/graph/problem.h"
#include "common/policy/network.h"
#include "common/settings/settings.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

struct UnitId {
  int64_t update = 0;
  int index = 0;
  auto operator<=>(const UnitId&) const = default;
};

// An actor's part of a unit.
struct ActorOutput {
  v1::Rollouts rollouts;                     // For the learner.
  std::optional<v1::Candidates> candidates;  // For an oracle, when the update needs labels.
};

// Immutable, so threads may share one.
class Task {
 public:
  virtual ~Task() = default;

  virtual const NetworkInfo& network() const = 0;
  size_t parameters() const { return network().layout.size(); }
  virtual absl::StatusOr<std::vector<float>> InitialWeights() const = 0;

  // Whether its units pass through an oracle.
  virtual bool NeedsLabels() const = 0;

  // `weights` holds parameters() numbers.
  virtual absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const = 0;

  // A pure function too. It checks the shard's parts, and needs none of the user's graphs.
  virtual absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard& shard,
                                                          std::span<const float> weights) const = 0;

  // The learner checks all that a worker sends before it keeps it.
  virtual absl::Status Check(const v1::Rollouts& rollouts) const = 0;
  virtual absl::Status Check(const v1::LabelledStates& labelled) const = 0;

  // The hashes of a small unit, and of its gradients. A worker whose hash differs from the
  // learner's computes differently.
  virtual absl::StatusOr<std::string> ActorProbe() const = 0;
  virtual absl::StatusOr<std::string> GradientProbe() const = 0;
};

// `graphs` are the user's training graphs. Without a `network`, a lookahead policy has our own.
std::unique_ptr<Task> MakeTask(const Settings& settings, std::vector<Problem> graphs,
                               std::shared_ptr<const Network> network = nullptr);

absl::StatusOr<Settings> SettingsOf(const v1::Job& job);

// An oracle's part of a unit: labels the candidates and keeps those with the highest loss.
// It checks its input, needs nothing of the job, and is safe on any thread.
absl::StatusOr<v1::LabelledStates> Screen(const v1::Candidates& candidates);

// As Task::ActorProbe, for oracles.
std::string ScreenProbe();

}  // namespace kstep
