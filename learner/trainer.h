// The learner's loop: units in, an update, weights out; snapshots and checkpoints on the way.
#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "learner/cluster/cluster.h"
#include "learner/evaluator.h"
#include "learner/objective.h"
#include "learner/progress.h"
#include "learner/run_folder.h"
#include "learner/weights.h"

namespace kstep {

// When a run ends, and how it is run. None of it changes the weights after any update.
struct Limits {
  int64_t updates = 0;
  std::optional<double> target_accuracy;
  std::chrono::nanoseconds checkpoint_every{};
  bool prepare_ahead = false;  // On another thread, while the device works.
};

struct Outcome {
  Snapshot model;
  bool passed = false;
  int64_t skipped = 0;
  Evaluation evaluation;  // Of that model.
};

// Whether the model is evaluated once this many updates are done.
bool IsEvaluated(const Settings& settings, int64_t updates);

class Trainer {
 public:
  Trainer(const Settings& settings, const Limits& limits, Objective& objective, Cluster& cluster,
          RunFolder& folder, v1::Checkpoint checkpoint, Records records);

  // Saves a checkpoint however it ends. On a stop it returns CANCELLED.
  absl::StatusOr<Outcome> Run(const std::stop_token& stop);

 private:
  absl::Status Train();
  std::future<absl::StatusOr<Batch>> Fetch(int64_t update);
  absl::Status Learn(const Batch& batch);
  void Report(Progress& progress);
  Snapshot TakeSnapshot(const Metrics& of_update);
  absl::Status SaveCheckpoint();
  void CountTime();

  const Settings settings_;
  const Limits limits_;
  Objective& objective_;
  Cluster& cluster_;
  RunFolder& folder_;
  v1::Checkpoint checkpoint_;
  TrainedWeights weights_;
  Metrics last_update_;
  std::map<std::string, double> totals_;
  std::chrono::steady_clock::time_point counted_until_;
  std::stop_source halt_;
  Evaluator evaluator_;
};

}  // namespace kstep
