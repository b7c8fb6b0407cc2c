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
#include "learner/cluster/cluster.h"
#include "learner/cluster/leases.h"

namespace kstep {

// A lease, as its worker is to be told of it.
struct Order {
  LeaseId lease;
  UnitId unit;            // Or the shard's update and index.
  SharedWeights weights;  // Null if the worker has this update's already.
  int64_t oldest_update;
  std::string oracle;                      // For an actor.
  std::shared_ptr<const v1::Shard> shard;  // For a gradient worker.
};

// Any thread may call anything. Only Await blocks. Leases go out from whichever thread made them
// possible, with no hop to another.
class Exchange {
 public:
  // Called with the exchange locked, so it must neither block nor call back.
  using SendOrder = std::function<void(const Order&)>;

  // Shards are leased at most this many for each gradient thread ahead of the sum, which bounds the
  // gradients that wait for their turn.
  static constexpr int kShardsAhead = 8;

  Exchange(const BatchShape& shape, std::function<Time()> clock)
      : shape_(shape), clock_(std::move(clock)) {}

  // Lets actors compute this update's units with these weights.
  void Open(int64_t update, SharedWeights weights);

  // Lets the shards of the oldest open update be differentiated at these weights.
  void Differentiate(SharedWeights weights);

  // Closes that update and returns its losses, or returns none if they are not there within
  // `patience`. Late leases are noticed only then, so call it again and again.
  absl::StatusOr<std::optional<Losses>> Await(Duration patience, const std::stop_token& stop);

  // Makes Await return this error from now on.
  void Abort(const absl::Status& error);

  WorkerId AddActor(int threads, SendOrder send);
  WorkerId AddOracle(int threads, const std::string& address);
  WorkerId AddGradientWorker(int threads, SendOrder send);
  // The learner's own. While a gradient worker is on time, one of them stays idle, so that a core
  // is free for the messages.
  WorkerId AddGradientThreads(int threads, SendOrder send);
  // Once this returns, the worker is sent nothing more.
  void Remove(WorkerId worker);

  void Deliver(WorkerId actor, LeaseId lease, v1::Rollouts&& rollouts, double seconds);
  void Deliver(LeaseId lease, v1::LabelledStates&& labelled, double seconds);
  void Deliver(WorkerId worker, LeaseId lease, v1::ShardGradient&& gradient, double seconds);
  void Lost(WorkerId actor, LeaseId lease);
  void Failed(WorkerId worker, LeaseId lease, absl::string_view error);

  ClusterStats stats() const;

 private:
  struct Update {
    SharedWeights weights;
    Assembly assembly;
    Time rollouts_came = Time::max();
    Time labels_came = Time::max();
  };
  // The oldest update's second half.
  struct Differentiation {
    SharedWeights weights;
    ShardSum sum;
    std::map<int, std::shared_ptr<const v1::Shard>> shards;  // Those that may be leased.
  };
  struct Receiver {
    SendOrder send;
    std::set<int64_t> has_weights;
  };

  // These are called with mutex_ held.
  WorkerId Add(Leases& leases, int threads, SendOrder send);
  void Dispatch();
  void DispatchShards();
  void Send(const Grant& grant, const SharedWeights& weights, Order order);
  template <typename Part>
  void Assemble(std::optional<UnitId> unit, Part part);
  void CountWait(const Update& update, Time start);

  const BatchShape shape_;
  const std::function<Time()> clock_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Leases units_ ABSL_GUARDED_BY(mutex_){"unit"};
  Leases shards_ ABSL_GUARDED_BY(mutex_){"shard"};
  std::map<int64_t, Update> updates_ ABSL_GUARDED_BY(mutex_);
  std::optional<Differentiation> current_ ABSL_GUARDED_BY(mutex_);
  std::map<WorkerId, Receiver> receivers_ ABSL_GUARDED_BY(mutex_);
  std::map<WorkerId, std::string> oracle_addresses_ ABSL_GUARDED_BY(mutex_);
  std::optional<WorkerId> own_ ABSL_GUARDED_BY(mutex_);
  int own_threads_ ABSL_GUARDED_BY(mutex_) = 0;
  WorkerId next_worker_ ABSL_GUARDED_BY(mutex_) = 1;
  absl::Status error_ ABSL_GUARDED_BY(mutex_);
  ClusterStats stats_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace kstep
