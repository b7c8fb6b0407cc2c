// Decides who computes which unit, and when a unit must be leased again. Shards are leased by the
// same rules, as units that need no labels.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/status/status.h"
#include "common/work/task.h"

namespace kstep {

using WorkerId = int64_t;
using LeaseId = uint64_t;
using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

struct Grant {
  LeaseId lease;
  UnitId unit;
  WorkerId worker;
  std::optional<WorkerId> oracle;
  bool repeated;  // Whether the unit was leased before.
};

// It takes the time as an argument, so tests need not sleep. A lease counts against its worker
// until the result comes, and against its oracle until the labels come, even if another copy has
// finished the unit. So a silent worker stays full, and is given nothing more.
class Leases {
 public:
  // A lease is late after this many usual lease times, and twice as many for each further copy. The
  // usual time is the upper quartile, since half of all shards can be far longer than the others.
  static constexpr int kLateFactor = 4;
  // Shorter delays come from the scheduler, not from a fault.
  static constexpr Duration kLeastPatience = std::chrono::milliseconds(250);
  static constexpr Duration kFirstPatience = std::chrono::seconds(5);
  // Below this usual time a thread holds a second lease, to hide the round trip. Above it, a queued
  // unit would mostly keep another worker idle.
  static constexpr Duration kShortUnit = std::chrono::milliseconds(50);
  static constexpr int kMostHeld = 2;
  // Keeps an actor that cannot reach any oracle from spinning.
  static constexpr Duration kRetryPause = std::chrono::milliseconds(100);
  static constexpr int kMaxFailures = 3;

  // `noun` is what errors call a unit.
  explicit Leases(const char* noun = "unit") : noun_(noun) {}

  void AddUnit(UnitId unit, bool needs_labels);
  // All the unit's parts have come.
  void RemoveUnit(UnitId unit);

  // Adds an actor or a gradient worker, or changes how much it takes.
  void SetThreads(WorkerId worker, int threads) { workers_[worker].threads = threads; }
  void AddOracle(WorkerId oracle, int threads) { oracles_[oracle] = {threads}; }
  // Frees the leases that still depend on the worker.
  void RemoveWorker(WorkerId worker);

  // Leases all that it can, oldest unit first, to the least busy workers.
  std::vector<Grant> Assign(Time now);

  // Lets the units of late leases be leased again.
  void Expire(Time now);

  // These return the lease's unit, or nothing if that part of that lease is not expected.
  std::optional<UnitId> ResultCame(LeaseId lease, WorkerId worker, Time now);
  std::optional<UnitId> LabelsCame(LeaseId lease, Time now);

  // The actor could not get the unit to an oracle.
  void Lost(LeaseId lease, WorkerId worker, Time now);
  // Returns an error, which ends the run, once a unit's computation has failed too often.
  absl::Status Failed(LeaseId lease, WorkerId worker, absl::string_view error);

  int workers() const { return workers_.size(); }
  int oracles() const { return oracles_.size(); }
  int threads() const;
  int oracle_threads() const;
  // Whether some other worker holds no late lease.
  bool AnyOnTime(WorkerId except) const;

 private:
  struct Work {
    bool needs_labels = false;
    std::optional<LeaseId> newest;
    int expiries = 0;
    int failures = 0;
    Time not_before;
  };
  struct Worker {
    int threads = 1;
    int held = 0;
    int late = 0;
  };
  struct Lease {
    UnitId unit;
    WorkerId worker;
    std::optional<WorkerId> oracle;  // Until the labels come.
    Time given;
    bool computing = true;  // Until the result comes.
    bool late = false;
  };
  using LeaseMap = std::map<LeaseId, Lease>;

  std::optional<WorkerId> FreeWorker(std::optional<WorkerId> except) const;
  WorkerId LeastBusyOracle() const;
  std::optional<WorkerId> StillComputing(const Work& work) const;
  bool MustWait(const Work& work, Time now) const;
  Duration Patience(const Lease& lease) const;
  void Count(const Lease& lease, int sign);
  UnitId Settle(LeaseMap::iterator lease, Time now);
  void Reopen(LeaseMap::iterator lease);
  LeaseMap::iterator Drop(LeaseMap::iterator lease);
  Work* TakeBack(LeaseId lease, WorkerId worker);

  const char* noun_;
  std::map<UnitId, Work> units_;
  std::set<UnitId> waiting_;  // Those with no lease that is on time.
  std::map<WorkerId, Worker> workers_;
  std::map<WorkerId, Worker> oracles_;
  LeaseMap leases_;
  LeaseId next_lease_ = 1;
  std::deque<Duration> recent_times_;
  std::optional<Duration> usual_time_;
};

}  // namespace kstep
