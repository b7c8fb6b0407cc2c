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

// A whole unit, as the learner assembles it.
struct Unit {
  v1::Rollouts rollouts;
  v1::LabelledStates labelled;
};

// Immutable, so threads may share one.
class Task {
 public:
  virtual ~Task() = default;

  virtual size_t parameters() const = 0;

  // Whether the units of this update pass through an oracle.
  virtual bool NeedsLabels(int64_t update) const = 0;

  // `weights` holds parameters() numbers.
  virtual absl::StatusOr<ActorOutput> Act(UnitId unit, std::span<const float> weights) const = 0;

  // The learner checks all that a worker sends before it keeps it.
  virtual absl::Status Check(const v1::Rollouts& rollouts) const = 0;
  virtual absl::Status Check(const v1::LabelledStates& labelled) const = 0;

  // The hash of a small unit. An actor whose hash differs from the learner's computes differently.
  virtual std::string Probe() const = 0;
};

// `graphs` are those that job.graphs() names, in that order.
absl::StatusOr<std::unique_ptr<Task>> MakeTask(const v1::Job& job, std::vector<Problem> graphs);

// An oracle's part of a unit: labels the candidates and keeps those with the highest loss.
// It checks its input, needs nothing of the job, and is safe on any thread.
absl::StatusOr<v1::LabelledStates> Screen(const v1::Candidates& candidates);

// As Task::Probe, for oracles.
std::string ScreenProbe();

}  // namespace kstep
