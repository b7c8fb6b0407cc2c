// The weights as training changes them: the update rule and all that it remembers.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "common/settings/settings.h"
#include "kstep/v1/checkpoint.pb.h"
#include "learner/cluster/cluster.h"
#include "learner/optimizer.h"
#include "learner/validation.h"

namespace kstep {

class TrainedWeights {
 public:
  // Fills in the part of a new run's checkpoint that this class keeps.
  static void Begin(const Settings& settings, const std::vector<float>& initial,
                    v1::Checkpoint* checkpoint);
  // An error unless that part fits these settings.
  static absl::Status Check(const Settings& settings, size_t parameters,
                            const v1::Checkpoint& checkpoint);

  TrainedWeights(const Settings& settings, const Layout& layout, const v1::Checkpoint& checkpoint);

  // Makes the next update from the losses at current(), and returns what it measured. An update
  // that is not finite leaves the weights as they are, and counts all the same.
  Metrics Update(const Losses& losses);

  // What stands for Update's result before there has been one: the same keys, with zeros.
  Metrics NoUpdate() const;

  int64_t updates() const { return updates_; }
  int64_t skipped() const { return updates_ - optimizer_.steps; }
  const SharedWeights& current() const { return recent_.back(); }
  // The model: it errs less than the current weights, which jump about with each batch.
  const std::vector<float>& average() const { return average_; }
  // What actors use for `update`, which goes from updates() to updates() + lag.
  SharedWeights ForActors(int64_t update) const { return recent_[update - updates_]; }

  void Save(v1::Checkpoint* checkpoint) const;

 private:
  const Settings settings_;
  int64_t updates_;
  std::deque<SharedWeights> recent_;  // lag + 1 of them, oldest first.
  std::vector<float> average_;
  Optimizer optimizer_;
};

}  // namespace kstep
