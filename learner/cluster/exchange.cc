#include "learner/cluster/exchange.h"

#include <algorithm>

#include "common/base/status.h"

namespace kstep {
namespace {

double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

void Exchange::Open(int64_t update, SharedWeights weights, bool needs_labels) {
  const std::lock_guard lock(mutex_);
  KSTEP_CHECK(updates_.empty() || update == updates_.rbegin()->first + 1);
  updates_.emplace(
      update, Update{std::move(weights), needs_labels, Assembly(units_per_update_, needs_labels)});
  for (int i = 0; i < units_per_update_; ++i) leases_.AddUnit({update, i}, needs_labels);
  Dispatch();
}

absl::StatusOr<std::vector<Unit>> Exchange::Await(int64_t number, Duration patience,
                                                  const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  KSTEP_CHECK(!updates_.empty() && updates_.begin()->first == number);
  Update& update = updates_.begin()->second;
  const Time start = clock_();
  changed_.wait_for(lock, stop, patience, [&] { return update.assembly.whole() || !error_.ok(); });
  CountWait(update, start);
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  KSTEP_RETURN_IF_ERROR(error_);
  if (!update.assembly.whole()) {
    leases_.Expire(clock_());
    Dispatch();
    return std::vector<Unit>();
  }
  std::vector<Unit> units = std::move(update.assembly).Take();
  updates_.erase(number);
  ++stats_.updates;
  return units;
}

void Exchange::Abort(const absl::Status& error) {
  const std::lock_guard lock(mutex_);
  error_.Update(error);
  changed_.notify_all();
}

WorkerId Exchange::AddActor(int threads, SendOrder send) {
  const std::lock_guard lock(mutex_);
  const WorkerId actor = next_worker_++;
  actors_[actor].send = std::move(send);
  leases_.AddActor(actor, threads);
  Dispatch();
  return actor;
}

WorkerId Exchange::AddOracle(int threads, const std::string& address) {
  const std::lock_guard lock(mutex_);
  const WorkerId oracle = next_worker_++;
  oracle_addresses_[oracle] = address;
  leases_.AddOracle(oracle, threads);
  Dispatch();
  return oracle;
}

void Exchange::Remove(WorkerId worker) {
  const std::lock_guard lock(mutex_);
  leases_.RemoveWorker(worker);
  actors_.erase(worker);
  oracle_addresses_.erase(worker);
  Dispatch();
}

// Returns whether the part finished its update.
template <typename Part>
bool Exchange::Assemble(std::optional<UnitId> unit, Part part) {
  const auto entry = unit ? updates_.find(unit->update) : updates_.end();
  if (entry == updates_.end()) return false;
  Update& update = entry->second;
  const bool finished_unit = update.assembly.Add(unit->index, std::move(part));
  if (update.assembly.has_all_rollouts()) {
    update.rollouts_came = std::min(update.rollouts_came, clock_());
  }
  if (!finished_unit) return false;
  leases_.RemoveUnit(*unit);
  ++stats_.units;
  return update.assembly.whole();
}

void Exchange::Deliver(WorkerId actor, LeaseId lease, v1::Rollouts&& rollouts, double seconds) {
  std::unique_lock lock(mutex_);
  stats_.actor_seconds += seconds;
  const bool whole = Assemble(leases_.RolloutsCame(lease, actor, clock_()), std::move(rollouts));
  Dispatch();
  lock.unlock();
  if (whole) changed_.notify_all();
}

void Exchange::Deliver(LeaseId lease, v1::LabelledStates&& labelled, double seconds) {
  std::unique_lock lock(mutex_);
  stats_.oracle_seconds += seconds;
  const bool whole = Assemble(leases_.LabelsCame(lease, clock_()), std::move(labelled));
  Dispatch();
  lock.unlock();
  if (whole) changed_.notify_all();
}

void Exchange::Lost(WorkerId actor, LeaseId lease) {
  const std::lock_guard lock(mutex_);
  leases_.Lost(lease, actor, clock_());
  Dispatch();
}

void Exchange::Failed(WorkerId actor, LeaseId lease, absl::string_view error) {
  const std::lock_guard lock(mutex_);
  error_.Update(leases_.Failed(lease, actor, error));
  Dispatch();
  changed_.notify_all();
}

ClusterStats Exchange::stats() const {
  const std::lock_guard lock(mutex_);
  ClusterStats stats = stats_;
  stats.actors = leases_.actors();
  stats.oracles = leases_.oracles();
  return stats;
}

void Exchange::Dispatch() {
  if (!error_.ok()) return;
  for (const Grant& grant : leases_.Assign(clock_())) {
    Actor& actor = actors_.at(grant.actor);
    Order order = {grant.lease, grant.unit, nullptr, updates_.begin()->first};
    std::erase_if(actor.has_weights, [&](int64_t update) { return update < order.oldest_update; });
    if (actor.has_weights.insert(grant.unit.update).second) {
      order.weights = updates_.at(grant.unit.update).weights;
    }
    if (grant.oracle) order.oracle = oracle_addresses_.at(*grant.oracle);
    stats_.repeated_leases += grant.repeated;
    actor.send(order);
  }
}

void Exchange::CountWait(const Update& update, Time start) {
  const Time end = clock_();
  // With no oracle, nothing is leased, which is not the actors' fault.
  const bool lacks_oracle = update.needs_labels && leases_.oracles() == 0 && leases_.actors() > 0;
  Time turn = lacks_oracle ? start : std::clamp(update.rollouts_came, start, end);
  if (!update.needs_labels) turn = end;
  stats_.rollout_wait_seconds += Seconds(turn - start);
  stats_.label_wait_seconds += Seconds(end - turn);
}

}  // namespace kstep
