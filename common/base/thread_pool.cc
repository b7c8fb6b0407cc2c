#include "common/base/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <new>
#include <system_error>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "common/base/cores.h"
#include "common/base/status.h"

namespace kstep {

absl::StatusOr<int> ChooseThreads(int threads, absl::string_view option) {
  if (threads < 0 || threads > kMaxThreads) {
    return Invalid("`", option, "` must be from 0 to ", kMaxThreads);
  }
  return threads > 0 ? threads : AvailableCores();
}

class ThreadPool::Job {
 public:
  Job(ThreadPool& pool, size_t items, Work work, const StopCheck& stop, int most_threads)
      : pool_(pool), work_(work), stop_(stop), most_assistants_(most_threads - 1), end_(items) {}

  absl::Status Run() {
    --pool_.idle_;
    Share([this] { Supervise(); });
    for (const std::future<void>& assistant : assistants_) {
      while (assistant.wait_for(kBetweenChecks) != std::future_status::ready) AskStop();
    }
    const std::lock_guard lock(mutex_);
    return status_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Starting a thread would only slow down a batch that takes less than this.
  static constexpr auto kWorkAlone = std::chrono::microseconds(200);
  static constexpr auto kBetweenChecks = std::chrono::milliseconds(5);
  static constexpr size_t kLargestShare = 32;

  // Takes items until there are none, calling `poll` now and then, and gives the core back.
  void Share(absl::FunctionRef<void()> poll) {
    size_t item = 0;
    try {
      const StopCheck stop = [&] {
        poll();
        return item >= end_;
      };
      while (item < end_) {
        const size_t left = std::max<size_t>(end_, item) - item;
        const size_t count = std::clamp<size_t>(left / 16 / pool_.threads_, 1, kLargestShare);
        item = next_.fetch_add(count);
        for (const size_t last = item + count; item < std::min<size_t>(last, end_); ++item) {
          if (absl::Status status = work_(item, stop); !status.ok()) Fail(item, status);
        }
        poll();
      }
    } catch (const std::bad_alloc&) {
      Fail(0, OutOfMemory());
    }
    ++pool_.idle_;
  }

  void Supervise() {
    const Clock::time_point now = Clock::now();
    if (now - start_ < kWorkAlone) return;
    Recruit();
    if (now - asked_ < kBetweenChecks) return;
    asked_ = now;
    AskStop();
  }

  void Recruit() {
    for (size_t claimed = next_;
         claimed < end_ && pool_.idle_ > 0 && assistants_.size() < most_assistants_; ++claimed) {
      try {
        assistants_.push_back(std::async(std::launch::async, [this] { Share([] {}); }));
        --pool_.idle_;
      } catch (const std::system_error&) {
        most_assistants_ = 0;
      }
    }
  }

  void AskStop() {
    if (end_ > 0 && stop_ && stop_()) Fail(0, Stopped());
  }

  // Earlier items go on, since one of them may fail too.
  void Fail(size_t item, const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (item >= end_) return;
    end_ = item;
    status_ = status;
  }

  ThreadPool& pool_;
  const Work work_;
  const StopCheck& stop_;
  size_t most_assistants_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point asked_ = start_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> end_;
  std::mutex mutex_;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::future<void>> assistants_;
};

absl::Status ThreadPool::ForEach(size_t items, Work work, const StopCheck& stop, int most_threads) {
  return Job(*this, items, work, stop, most_threads).Run();
}

}  // namespace kstep
