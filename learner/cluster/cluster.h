// The learner's view of its workers: weights go in, and whole work units come out, in order,
// whichever workers come and go.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/process/command_line.h"
#include "common/rpc/address.h"
#include "common/rpc/security.h"
#include "common/work/task.h"
#include "learner/cluster/stats.h"

namespace kstep {

struct ClusterOptions {
  int actors = 0;  // To start as child processes, with an oracle if labels are needed.
  // Where workers started by hand find the learner. Without it, a free loopback port is taken.
  std::optional<Address> listen;
  bool allow_mixed = false;
  Security security;
};

// --actors, --listen and --allow_mixed, then the token and TLS, then Prometheus.
std::vector<FlagGroup> ClusterFlags();
absl::StatusOr<ClusterOptions> ClusterOptionsFromFlags();

// One thread calls Open, Collect and Finish. Any thread may call Publish and stats.
class Cluster {
 public:
  // Listens and starts the children, and does not wait for them. `task` must outlive the cluster.
  // `graphs` are encoded, and are those whose hashes `job` lists.
  static absl::StatusOr<std::unique_ptr<Cluster>> Start(const ClusterOptions& options,
                                                        const Task& task, const v1::Job& job,
                                                        const std::vector<std::string>& graphs,
                                                        int units_per_update, int lag);

  // Ends the children. Without Finish, other workers wait for the learner to start again.
  virtual ~Cluster() = default;

  // Lets actors compute this update's units with these weights. Never blocks. Updates are opened in
  // order, from any first one, and at most lag + 1 are open.
  virtual void Open(int64_t update, std::shared_ptr<const std::vector<float>> weights) = 0;

  // Waits for all the units of the oldest open update, and closes it. They are in index order and
  // have passed Task::Check. Returns kCancelled on a stop, and another error if a unit or a child
  // keeps failing.
  virtual absl::StatusOr<std::vector<Unit>> Collect(int64_t update, std::stop_token stop) = 0;

  // Tells the workers that training is done. Given an address to listen on, it stays for a moment,
  // so that workers that were about to join hear it too.
  virtual void Finish() = 0;

  // Sets the Prometheus gauge kstep_learner_NAME, which is served beside those of stats().
  virtual void Publish(const std::string& name, const std::string& help, double value) = 0;

  virtual ClusterStats stats() const = 0;
};

}  // namespace kstep
