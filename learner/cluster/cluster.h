// The training loop's view of its workers: weights go in, and an update's two gradients come out,
// whichever workers come and go.
#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "learner/cluster/shard_sum.h"
#include "learner/cluster/stats.h"

namespace kstep {

using SharedWeights = std::shared_ptr<const std::vector<float>>;

// One thread calls Open, Differentiate and Finish. Any thread may call Publish and stats.
class Cluster {
 public:
  // Ends the children. Without Finish, other workers wait for the learner to start again.
  virtual ~Cluster() = default;

  // Lets actors compute this update's units with these weights. Never blocks. Updates are opened in
  // order, from any first one, and at most lag + 1 are open.
  virtual void Open(int64_t update, SharedWeights weights) = 0;

  // Waits for the losses of the oldest open update at these weights, and closes it. Returns
  // kCancelled on a stop, and another error if a unit, a shard or a child keeps failing.
  virtual absl::StatusOr<Losses> Differentiate(SharedWeights weights, std::stop_token stop) = 0;

  // Tells the workers that training is done. Given an address to listen on, it stays for a moment,
  // so that workers that were about to join hear it too.
  virtual void Finish() {}

  // Sets the Prometheus gauge kstep_learner_NAME, which is served beside those of stats().
  virtual void Publish(const std::string& /*name*/, const std::string& /*help*/, double /*value*/) {
  }

  virtual ClusterStats stats() const = 0;
};

}  // namespace kstep
