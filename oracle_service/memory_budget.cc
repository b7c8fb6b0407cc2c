#include "oracle_service/memory_budget.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>

#include "common/base/status.h"

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kBetweenChecks = std::chrono::milliseconds(10);
// A read that takes longer than this is from a slow client, which must not hold up the others.
constexpr auto kQuickRead = std::chrono::milliseconds(100);
constexpr int kReadsAtOnce = 4;
constexpr double kSmallShare = 1.0 / 64;
// Each thread's heap would keep what a large call freed, and the budget would not see it.
constexpr double kWorthTrimming = 32 << 20;

}  // namespace

bool MemoryBudget::Claim::TryResize(double bytes) {
  bytes = std::ceil(bytes);  // Sums of whole numbers return to exactly 0.
  if (bytes == bytes_) return true;
  if (bytes_ - bytes > kWorthTrimming) malloc_trim(0);
  const std::lock_guard lock(budget_.mutex_);
  if (bytes > bytes_ && !budget_.MayTake(bytes - bytes_)) return false;
  budget_.claimed_ += bytes - bytes_;
  if (bytes < bytes_) budget_.changed_.notify_all();
  bytes_ = bytes;
  return true;
}

absl::Status MemoryBudget::Claim::Await(double bytes, double backlog, const StopCheck& stop) {
  TryResize(0);
  bytes = std::ceil(bytes);
  if (bytes > budget_.capacity()) {
    const auto mib = [](double size) { return static_cast<int64_t>(std::ceil(size / (1 << 20))); };
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request needs at least --query_memory_mib=", mib(bytes / (1 - kBacklogShare)),
        ", and the server has ", mib(budget_.total_)));
  }
  std::unique_lock lock(budget_.mutex_);
  const auto place = budget_.waiting_.insert(budget_.waiting_.end(), this);
  budget_.backlog_ += backlog;
  absl::Status status = budget_.Wait(lock, stop, [&] {
    const bool turn = budget_.waiting_.front() == this || bytes <= kSmallShare * budget_.total_;
    return turn && budget_.claimed_ + bytes <= budget_.capacity();
  });
  budget_.backlog_ -= backlog;
  budget_.waiting_.erase(place);
  if (status.ok()) budget_.claimed_ += bytes_ = bytes;
  budget_.changed_.notify_all();
  return status;
}

absl::Status MemoryBudget::AwaitRead(bool paced, const StopCheck& stop,
                                     const std::function<void()>& read) {
  std::unique_lock lock(mutex_);
  KSTEP_RETURN_IF_ERROR(Wait(lock, stop, [&] {
    const auto quick = [now = Clock::now()](Clock::time_point start) {
      return now - start < kQuickRead;
    };
    return backlog_ < kBacklogShare * total_ / 2 &&
           (!paced || std::ranges::count_if(reads_, quick) < kReadsAtOnce);
  }));
  const auto mine = reads_.insert(reads_.end(), paced ? Clock::now() : Clock::time_point());
  lock.unlock();
  read();
  lock.lock();
  reads_.erase(mine);
  changed_.notify_all();
  return absl::OkStatus();
}

bool MemoryBudget::MayTake(double bytes) const {
  return (waiting_.empty() || bytes <= kSmallShare * total_) && claimed_ + bytes <= capacity();
}

absl::Status MemoryBudget::Wait(std::unique_lock<std::mutex>& lock, const StopCheck& stop,
                                const std::function<bool()>& ready) {
  while (!changed_.wait_for(lock, kBetweenChecks, ready)) {
    lock.unlock();
    const bool stopped = stop && stop();
    lock.lock();
    if (stopped) return Stopped();
  }
  return absl::OkStatus();
}

}  // namespace kstep
