#include "learner/cluster/exchange.h"

#include <algorithm>

#include "common/base/status.h"

namespace kstep {
namespace {

double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

void Exchange::Open(int64_t update, SharedWeights weights) {
  const std::lock_guard lock(mutex_);
  KSTEP_CHECK(updates_.empty() || update == updates_.rbegin()->first + 1);
  updates_.emplace(update, Update{std::move(weights), Assembly(update, shape_)});
  for (int i = 0; i < shape_.units; ++i) units_.AddUnit({update, i}, shape_.has_labels);
  Dispatch();
}

void Exchange::Differentiate(SharedWeights weights) {
  const std::lock_guard lock(mutex_);
  KSTEP_CHECK(!updates_.empty() && !current_);
  current_.emplace(Differentiation{std::move(weights), ShardSum(shape_)});
  Dispatch();
}

absl::StatusOr<std::optional<Losses>> Exchange::Await(Duration patience,
                                                      const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  KSTEP_CHECK(current_.has_value());
  const Time start = clock_();
  changed_.wait_for(lock, stop, patience, [&] { return current_->sum.whole() || !error_.ok(); });
  CountWait(updates_.begin()->second, start);
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  KSTEP_RETURN_IF_ERROR(error_);
  if (!current_->sum.whole()) {
    units_.Expire(clock_());
    shards_.Expire(clock_());
    Dispatch();
    return std::nullopt;
  }
  Losses losses = std::move(current_->sum).Take();
  current_.reset();
  updates_.erase(updates_.begin());
  ++stats_.updates;
  return losses;
}

void Exchange::Abort(const absl::Status& error) {
  const std::lock_guard lock(mutex_);
  error_.Update(error);
  changed_.notify_all();
}

WorkerId Exchange::Add(Leases& leases, int threads, SendOrder send) {
  const WorkerId worker = next_worker_++;
  receivers_[worker].send = std::move(send);
  leases.SetThreads(worker, threads);
  Dispatch();
  return worker;
}

WorkerId Exchange::AddActor(int threads, SendOrder send) {
  const std::lock_guard lock(mutex_);
  return Add(units_, threads, std::move(send));
}

WorkerId Exchange::AddGradientWorker(int threads, SendOrder send) {
  const std::lock_guard lock(mutex_);
  return Add(shards_, threads, std::move(send));
}

WorkerId Exchange::AddGradientThreads(int threads, SendOrder send) {
  const std::lock_guard lock(mutex_);
  own_ = next_worker_;
  own_threads_ = threads;
  return Add(shards_, threads, std::move(send));
}

WorkerId Exchange::AddOracle(int threads, const std::string& address) {
  const std::lock_guard lock(mutex_);
  const WorkerId oracle = next_worker_++;
  oracle_addresses_[oracle] = address;
  units_.AddOracle(oracle, threads);
  Dispatch();
  return oracle;
}

void Exchange::Remove(WorkerId worker) {
  const std::lock_guard lock(mutex_);
  if (own_ == worker) own_.reset();
  units_.RemoveWorker(worker);
  shards_.RemoveWorker(worker);
  receivers_.erase(worker);
  oracle_addresses_.erase(worker);
  Dispatch();
}

template <typename Part>
void Exchange::Assemble(std::optional<UnitId> unit, Part part) {
  const auto entry = unit ? updates_.find(unit->update) : updates_.end();
  if (entry == updates_.end()) return;
  Update& update = entry->second;
  if (update.assembly.Add(unit->index, std::move(part))) {
    units_.RemoveUnit(*unit);
    ++stats_.units;
  }
  if (update.assembly.has_all_rollouts())
    update.rollouts_came = std::min(update.rollouts_came, clock_());
  if (update.assembly.whole()) update.labels_came = std::min(update.labels_came, clock_());
}

void Exchange::Deliver(WorkerId actor, LeaseId lease, v1::Rollouts&& rollouts, double seconds) {
  const std::lock_guard lock(mutex_);
  stats_.actors.seconds += seconds;
  Assemble(units_.ResultCame(lease, actor, clock_()), std::move(rollouts));
  Dispatch();
}

void Exchange::Deliver(LeaseId lease, v1::LabelledStates&& labelled, double seconds) {
  const std::lock_guard lock(mutex_);
  stats_.oracles.seconds += seconds;
  Assemble(units_.LabelsCame(lease, clock_()), std::move(labelled));
  Dispatch();
}

void Exchange::Deliver(WorkerId worker, LeaseId lease, v1::ShardGradient&& gradient,
                       double seconds) {
  std::unique_lock lock(mutex_);
  stats_.gradients.seconds += seconds;
  const std::optional<UnitId> shard = shards_.ResultCame(lease, worker, clock_());
  if (shard && current_ && shard->update == updates_.begin()->first) {
    shards_.RemoveUnit(*shard);
    current_->shards.erase(shard->index);
    current_->sum.Add(shard->index, std::move(gradient));
  }
  Dispatch();
  const bool whole = current_ && current_->sum.whole();
  lock.unlock();
  if (whole) changed_.notify_all();
}

void Exchange::Lost(WorkerId actor, LeaseId lease) {
  const std::lock_guard lock(mutex_);
  units_.Lost(lease, actor, clock_());
  Dispatch();
}

void Exchange::Failed(WorkerId worker, LeaseId lease, absl::string_view error) {
  const std::lock_guard lock(mutex_);
  for (Leases* leases : {&units_, &shards_}) error_.Update(leases->Failed(lease, worker, error));
  Dispatch();
  changed_.notify_all();
}

ClusterStats Exchange::stats() const {
  const std::lock_guard lock(mutex_);
  ClusterStats stats = stats_;
  stats.actors.joined = units_.workers();
  stats.actors.threads = units_.threads();
  stats.oracles.joined = units_.oracles();
  stats.oracles.threads = units_.oracle_threads();
  stats.gradients.joined = shards_.workers() - own_.has_value();
  stats.gradients.threads = shards_.threads();
  return stats;
}

void Exchange::Dispatch() {
  if (!error_.ok()) return;
  if (current_) DispatchShards();
  for (const Grant& grant : units_.Assign(clock_())) {
    Send(grant, updates_.at(grant.unit.update).weights,
         {.oracle = grant.oracle ? oracle_addresses_.at(*grant.oracle) : ""});
  }
}

void Exchange::DispatchShards() {
  if (own_) shards_.SetThreads(*own_, own_threads_ - shards_.AnyOnTime(*own_));
  auto& [number, update] = *updates_.begin();
  while (auto shard =
             update.assembly.Take(current_->sum.next() + kShardsAhead * shards_.threads())) {
    current_->shards[shard->first] = std::make_shared<const v1::Shard>(std::move(shard->second));
    shards_.AddUnit({number, shard->first}, false);
  }
  for (const Grant& grant : shards_.Assign(clock_())) {
    Send(grant, current_->weights, {.shard = current_->shards.at(grant.unit.index)});
  }
}

void Exchange::Send(const Grant& grant, const SharedWeights& weights, Order order) {
  Receiver& receiver = receivers_.at(grant.worker);
  order.lease = grant.lease;
  order.unit = grant.unit;
  order.oldest_update = updates_.begin()->first;
  std::erase_if(receiver.has_weights, [&](int64_t update) { return update < order.oldest_update; });
  if (receiver.has_weights.insert(grant.unit.update).second) order.weights = weights;
  stats_.repeated_leases += grant.repeated;
  receiver.send(order);
}

void Exchange::CountWait(const Update& update, Time start) {
  const Time end = clock_();
  // With no oracle, nothing is leased, which is not the actors' fault.
  const bool lacks_oracle = shape_.has_labels && units_.oracles() == 0 && units_.workers() > 0;
  const Time rollouts = lacks_oracle ? start : std::clamp(update.rollouts_came, start, end);
  const Time labels = shape_.has_labels ? std::clamp(update.labels_came, rollouts, end) : rollouts;
  stats_.actors.wait_seconds += Seconds(rollouts - start);
  stats_.oracles.wait_seconds += Seconds(labels - rollouts);
  stats_.gradients.wait_seconds += Seconds(end - labels);
}

}  // namespace kstep
