#include "learner/cluster/leases.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace kstep {
namespace {

constexpr size_t kRecentTimes = 33;
constexpr int kMaxDoublings = 12;
constexpr int kBusyOraclesFactor = 8;
// Labels for a finished unit that have not come by now were lost on the way.
constexpr Duration kForgetLabels = std::chrono::minutes(1);

// Less is better.
auto Burden(const auto& worker) {
  return std::pair(worker.late, static_cast<double>(worker.held) / worker.threads);
}

int ThreadsOf(const auto& workers) {
  int threads = 0;
  for (const auto& [id, worker] : workers) threads += worker.threads;
  return threads;
}

}  // namespace

int Leases::threads() const { return ThreadsOf(workers_); }
int Leases::oracle_threads() const { return ThreadsOf(oracles_); }

bool Leases::AnyOnTime(WorkerId except) const {
  return std::ranges::any_of(
      workers_, [&](const auto& w) { return w.first != except && w.second.late == 0; });
}

void Leases::AddUnit(UnitId unit, bool needs_labels) {
  units_[unit] = {.needs_labels = needs_labels};
  waiting_.insert(unit);
}

void Leases::RemoveUnit(UnitId unit) {
  units_.erase(unit);
  waiting_.erase(unit);
}

void Leases::RemoveWorker(WorkerId worker) {
  for (auto lease = leases_.begin(); lease != leases_.end();) {
    const bool depends = lease->second.worker == worker || lease->second.oracle == worker;
    lease = depends ? Drop(lease) : std::next(lease);
  }
  workers_.erase(worker);
  oracles_.erase(worker);
}

std::vector<Grant> Leases::Assign(Time now) {
  std::vector<Grant> grants;
  for (auto unit = waiting_.begin(); unit != waiting_.end() && FreeWorker(std::nullopt);) {
    Work& work = units_.at(*unit);
    const std::optional<WorkerId> worker = FreeWorker(StillComputing(work));
    if (!worker || MustWait(work, now)) {
      ++unit;
      continue;
    }
    Lease lease = {.unit = *unit, .worker = *worker, .given = now};
    if (work.needs_labels) lease.oracle = LeastBusyOracle();
    grants.push_back({next_lease_, *unit, *worker, lease.oracle, work.newest.has_value()});
    Count(lease, +1);
    work.newest = next_lease_;
    leases_.emplace(next_lease_++, lease);
    unit = waiting_.erase(unit);
  }
  return grants;
}

void Leases::Expire(Time now) {
  for (auto entry = leases_.begin(); entry != leases_.end();) {
    Lease& lease = entry->second;
    const auto work = units_.find(lease.unit);
    if (!lease.late && now - lease.given > Patience(lease)) {
      Count(lease, -1);
      lease.late = true;
      Count(lease, +1);
      if (work != units_.end()) ++work->second.expiries;
      Reopen(entry);
    }
    const bool forget =
        work == units_.end() && !lease.computing && now - lease.given > kForgetLabels;
    entry = forget ? Drop(entry) : std::next(entry);
  }
}

std::optional<UnitId> Leases::ResultCame(LeaseId id, WorkerId worker, Time now) {
  const auto lease = leases_.find(id);
  if (lease == leases_.end() || lease->second.worker != worker || !lease->second.computing)
    return {};
  Count(lease->second, -1);
  lease->second.computing = false;
  return Settle(lease, now);
}

std::optional<UnitId> Leases::LabelsCame(LeaseId id, Time now) {
  const auto lease = leases_.find(id);
  if (lease == leases_.end() || !lease->second.oracle) return {};
  Count(lease->second, -1);
  lease->second.oracle.reset();
  return Settle(lease, now);
}

void Leases::Lost(LeaseId lease, WorkerId worker, Time now) {
  if (Work* work = TakeBack(lease, worker)) work->not_before = now + kRetryPause;
}

absl::Status Leases::Failed(LeaseId id, WorkerId worker, absl::string_view error) {
  const auto lease = leases_.find(id);
  if (lease == leases_.end()) return absl::OkStatus();
  const UnitId unit = lease->second.unit;
  Work* work = TakeBack(id, worker);
  if (work == nullptr || ++work->failures < kMaxFailures) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(noun_, " ", unit.index, " of update ", unit.update,
                                         " failed ", kMaxFailures, " times: ", error));
}

std::optional<WorkerId> Leases::FreeWorker(std::optional<WorkerId> except) const {
  const bool short_units = usual_time_ && *usual_time_ < kShortUnit;
  const std::pair<const WorkerId, Worker>* best = nullptr;
  for (const auto& entry : workers_) {
    const Worker& worker = entry.second;
    const int room = worker.threads * (short_units && worker.late == 0 ? kMostHeld : 1);
    if (worker.held >= room || entry.first == except) continue;
    if (best == nullptr || Burden(worker) < Burden(best->second)) best = &entry;
  }
  return best == nullptr ? std::nullopt : std::optional(best->first);
}

WorkerId Leases::LeastBusyOracle() const {
  return std::ranges::min_element(oracles_, {}, [](const auto& o) { return Burden(o.second); })
      ->first;
}

std::optional<WorkerId> Leases::StillComputing(const Work& work) const {
  const auto lease = work.newest ? leases_.find(*work.newest) : leases_.end();
  if (lease == leases_.end() || !lease->second.computing) return std::nullopt;
  return lease->second.worker;
}

bool Leases::MustWait(const Work& work, Time now) const {
  if (now < work.not_before) return true;
  if (!work.needs_labels) return false;
  if (oracles_.empty()) return true;
  // When every oracle is behind, a copy only adds to their load. It is made at last all the same,
  // in case the labels were lost.
  const auto lease = work.newest ? leases_.find(*work.newest) : leases_.end();
  return lease != leases_.end() && !lease->second.computing &&
         oracles_.at(LeastBusyOracle()).late > 0 &&
         now - lease->second.given < kBusyOraclesFactor * Patience(lease->second);
}

Duration Leases::Patience(const Lease& lease) const {
  const Duration first =
      usual_time_ ? std::max(kLateFactor * *usual_time_, kLeastPatience) : kFirstPatience;
  const auto work = units_.find(lease.unit);
  return first * (1 << (work == units_.end() ? 0 : std::min(work->second.expiries, kMaxDoublings)));
}

// Adds the lease to its workers' counts, or takes it away. An oracle is not blamed for a lease
// whose actor is still at work.
void Leases::Count(const Lease& lease, int sign) {
  if (lease.computing) {
    Worker& worker = workers_.at(lease.worker);
    worker.held += sign;
    if (lease.late) worker.late += sign;
  }
  if (lease.oracle && !(lease.late && lease.computing)) {
    Worker& oracle = oracles_.at(*lease.oracle);
    oracle.held += sign;
    if (lease.late) oracle.late += sign;
  }
}

// Counts what is left of a lease after one part came, and ends the lease if nothing is.
UnitId Leases::Settle(LeaseMap::iterator entry, Time now) {
  const Lease lease = entry->second;
  Count(lease, +1);
  if (lease.computing || lease.oracle) return lease.unit;
  leases_.erase(entry);
  recent_times_.push_back(now - lease.given);
  if (recent_times_.size() > kRecentTimes) recent_times_.pop_front();
  std::vector<Duration> times(recent_times_.begin(), recent_times_.end());
  const auto quartile = times.begin() + times.size() * 3 / 4;
  std::ranges::nth_element(times, quartile);
  usual_time_ = *quartile;
  return lease.unit;
}

void Leases::Reopen(LeaseMap::iterator lease) {
  const auto work = units_.find(lease->second.unit);
  if (work != units_.end() && work->second.newest == lease->first) waiting_.insert(work->first);
}

Leases::LeaseMap::iterator Leases::Drop(LeaseMap::iterator lease) {
  Count(lease->second, -1);
  Reopen(lease);
  return leases_.erase(lease);
}

// Returns the lease's unit, if that is still unfinished.
Leases::Work* Leases::TakeBack(LeaseId id, WorkerId worker) {
  const auto lease = leases_.find(id);
  if (lease == leases_.end() || lease->second.worker != worker) return nullptr;
  const auto work = units_.find(lease->second.unit);
  Drop(lease);
  return work == units_.end() ? nullptr : &work->second;
}

}  // namespace kstep
