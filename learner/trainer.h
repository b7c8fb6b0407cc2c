// The learner's loop: units in, an update, weights out; snapshots and checkpoints on the way.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "learner/cluster/cluster.h"
#include "learner/evaluator.h"
#include "learner/progress.h"
#include "learner/run_folder.h"
#include "learner/validation.h"
#include "learner/weights.h"

namespace kstep {

// When a run ends, and how it is run. None of it changes the weights after any update.
struct Limits {
  int64_t updates = 0;
  std::optional<double> target_accuracy;
  std::chrono::nanoseconds checkpoint_every{};
};

struct Outcome {
  Snapshot model;
  bool passed = false;
  int64_t skipped = 0;
  Evaluation evaluation;  // Of that model.
};

class Trainer {
 public:
  Trainer(const Settings& settings, const Layout& layout, const Limits& limits,
          Validation& validation, Cluster& cluster, RunFolder& folder, v1::Checkpoint checkpoint,
          Records records);

  // Saves a checkpoint however it ends. On a stop it returns CANCELLED.
  absl::StatusOr<Outcome> Run(const Progress::Sink& sink, const std::stop_token& stop);

 private:
  absl::Status Train(const Progress::Sink& sink);
  void Learn(const Losses& losses);
  void Submit(Snapshot snapshot);
  void Report(Progress& progress);
  Snapshot TakeSnapshot(const Metrics& of_update);
  absl::Status SaveCheckpoint();
  void CountTime();

  const Settings settings_;
  const Limits limits_;
  Validation& validation_;
  Cluster& cluster_;
  RunFolder& folder_;
  v1::Checkpoint checkpoint_;
  TrainedWeights weights_;
  Metrics last_update_;
  std::map<std::string, double> totals_;
  double update_seconds_ = 0;      // Since this start, as the cluster's times are.
  double evaluation_seconds_ = 0;  // That the loop waited for the evaluator, likewise.
  std::chrono::steady_clock::time_point counted_until_;
  std::stop_source halt_;
  Evaluator evaluator_;
};

}  // namespace kstep
