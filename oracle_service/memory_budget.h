// Admits calls against a fixed amount of memory.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "common/base/stop.h"

namespace kstep {

// Safe on any number of threads at once. A wait ends with CANCELLED once its `stop` says true.
class MemoryBudget {
 public:
  // One call's share, which it gives back when it is destroyed.
  class Claim {
   public:
    explicit Claim(MemoryBudget& budget) : budget_(budget) {}
    Claim(const Claim&) = delete;
    ~Claim() { TryResize(0); }

    // Never waits. Shrinking always succeeds.
    bool TryResize(double bytes);

    // Gives back what it has, so that no two waiters can block each other, and waits until `bytes`
    // are free. Meanwhile the call holds `backlog` bytes of its request. Calls take turns, but
    // small ones may pass. RESOURCE_EXHAUSTED if that much could never be free.
    absl::Status Await(double bytes, double backlog, const StopCheck& stop);

   private:
    MemoryBudget& budget_;
    double bytes_ = 0;
  };

  explicit MemoryBudget(double bytes) : total_(bytes) {}

  // The most that calls may have together. The rest is for the requests of those that wait.
  double capacity() const { return (1 - kBacklogShare) * total_; }

  // A request's size is known only once it has been read, so reading itself waits while the backlog
  // is full. With `paced` it also waits, briefly, for the reads before it to end.
  absl::Status AwaitRead(bool paced, const StopCheck& stop, const std::function<void()>& read);

 private:
  static constexpr double kBacklogShare = 0.125;

  bool MayTake(double bytes) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Wait(std::unique_lock<std::mutex>& lock, const StopCheck& stop,
                    const std::function<bool()>& ready);

  const double total_;
  std::mutex mutex_;
  std::condition_variable changed_;
  double claimed_ ABSL_GUARDED_BY(mutex_) = 0;
  double backlog_ ABSL_GUARDED_BY(mutex_) = 0;
  std::list<const Claim*> waiting_ ABSL_GUARDED_BY(mutex_);
  std::list<std::chrono::steady_clock::time_point> reads_ ABSL_GUARDED_BY(mutex_);  // Their starts.
};

}  // namespace kstep
