// Judges snapshots of the model beside training, in order, and records the results.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "kstep/v1/checkpoint.pb.h"
#include "learner/records.h"
#include "learner/validation.h"

namespace kstep {

using Snapshot = v1::Checkpoint::Snapshot;

struct Judged {
  int64_t update = 0;
  Evaluation evaluation;
};

// It ends at the first snapshot that passes, at an error, or when `halt` is asked to stop, and in
// the first two cases asks `halt` to stop. What it has not judged by then stays pending.
class Evaluator {
 public:
  Evaluator(Validation& validation, std::optional<double> target, Records records,
            const v1::Checkpoint& checkpoint, std::stop_source halt);
  // Asks `halt` to stop.
  ~Evaluator();

  // Blocks while several wait, until it ends.
  void Submit(Snapshot snapshot);

  // Blocks until nothing is pending, or it ends. Returns whether nothing is.
  bool Drain();

  absl::Status status() const;
  // The latest evaluation and the update that it is of. Nothing until the first.
  std::optional<Judged> latest() const;
  std::optional<Snapshot> passed() const;

  absl::Status Save(v1::Checkpoint* checkpoint) const;

 private:
  void Run();
  absl::Status Record(const Evaluation& evaluation) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void AwaitAtMost(size_t pending) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Validation& validation_;
  const std::optional<double> target_;
  std::stop_source halt_;

  mutable absl::Mutex mutex_;
  Records records_ ABSL_GUARDED_BY(mutex_);
  std::deque<Snapshot> pending_ ABSL_GUARDED_BY(mutex_);
  std::optional<Snapshot> passed_ ABSL_GUARDED_BY(mutex_);
  std::optional<Judged> latest_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  bool halted_ ABSL_GUARDED_BY(mutex_) = false;

  std::stop_callback<std::function<void()>> on_halt_;
  std::thread thread_;
};

}  // namespace kstep
