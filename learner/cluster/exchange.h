// Where the training loop's thread and the workers' messages meet.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>

#include "absl/base/thread_annotations.h"
#include "learner/cluster/assembly.h"
#include "learner/cluster/leases.h"
#include "learner/cluster/stats.h"

namespace kstep {

using SharedWeights = std::shared_ptr<const std::vector<float>>;

// A lease, as its actor is to be told of it.
struct Order {
  LeaseId lease;
  UnitId unit;
  SharedWeights weights;  // Null if the actor has this update's already.
  int64_t oldest_update;
  std::string oracle;
};

// Any thread may call anything. Only Await blocks. Leases go out from whichever thread made them
// possible, with no hop to another.
class Exchange {
 public:
  // Called with the exchange locked, so it must neither block nor call back.
  using SendOrder = std::function<void(const Order&)>;

  Exchange(int units_per_update, std::function<Time()> clock)
      : units_per_update_(units_per_update), clock_(std::move(clock)) {}

  void Open(int64_t update, SharedWeights weights, bool needs_labels);

  // Closes an open update and returns its units, or returns none if they are not all there within
  // `patience`. Late leases are noticed only then, so call it again and again.
  absl::StatusOr<std::vector<Unit>> Await(int64_t update, Duration patience,
                                          const std::stop_token& stop);

  // Makes Await return this error from now on.
  void Abort(const absl::Status& error);

  WorkerId AddActor(int threads, SendOrder send);
  WorkerId AddOracle(int threads, const std::string& address);
  // Once this returns, the worker is sent nothing more.
  void Remove(WorkerId worker);

  void Deliver(WorkerId actor, LeaseId lease, v1::Rollouts&& rollouts, double seconds);
  void Deliver(LeaseId lease, v1::LabelledStates&& labelled, double seconds);
  void Lost(WorkerId actor, LeaseId lease);
  void Failed(WorkerId actor, LeaseId lease, absl::string_view error);

  ClusterStats stats() const;

 private:
  struct Update {
    SharedWeights weights;
    bool needs_labels;
    Assembly assembly;
    Time rollouts_came = Time::max();
  };
  struct Actor {
    SendOrder send;
    std::set<int64_t> has_weights;
  };

  // These are called with mutex_ held.
  void Dispatch();
  template <typename Part>
  bool Assemble(std::optional<UnitId> unit, Part part);
  void CountWait(const Update& update, Time start);

  const int units_per_update_;
  const std::function<Time()> clock_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Leases leases_ ABSL_GUARDED_BY(mutex_);
  std::map<int64_t, Update> updates_ ABSL_GUARDED_BY(mutex_);
  std::map<WorkerId, Actor> actors_ ABSL_GUARDED_BY(mutex_);
  std::map<WorkerId, std::string> oracle_addresses_ ABSL_GUARDED_BY(mutex_);
  WorkerId next_worker_ ABSL_GUARDED_BY(mutex_) = 1;
  absl::Status error_ ABSL_GUARDED_BY(mutex_);
  ClusterStats stats_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace kstep
