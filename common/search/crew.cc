#include "common/search/crew.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <new>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "common/search/problem.h"

namespace kstep {

class Crew::Batch {
 public:
  Batch(Crew& crew, size_t items, Work work, const StopCheck& stop)
      : crew_(crew), work_(work), stop_(stop), end_(items) {}

  absl::Status Run() {
    --crew_.idle_;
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
      Searcher searcher;
      const StopCheck stop = [&] {
        poll();
        return item >= end_;
      };
      while (item < end_) {
        const size_t left = std::max<size_t>(end_, item) - item;
        const size_t count = std::clamp<size_t>(left / 16 / crew_.threads_, 1, kLargestShare);
        item = next_.fetch_add(count);
        for (const size_t last = item + count; item < std::min<size_t>(last, end_); ++item) {
          if (absl::Status status = work_(item, searcher, stop); !status.ok()) Fail(item, status);
        }
        poll();
      }
    } catch (const std::bad_alloc&) {
      Fail(0, absl::ResourceExhaustedError("out of memory"));
    }
    ++crew_.idle_;
  }

  void Supervise() {
    const Clock::time_point now = Clock::now();
    if (now - start_ < kWorkAlone) return;
    if (next_ < end_ && crew_.idle_ > 0) Recruit();
    if (now - asked_ < kBetweenChecks) return;
    asked_ = now;
    AskStop();
  }

  void Recruit() {
    for (size_t claimed = next_; claimed < end_ && crew_.idle_ > 0; ++claimed) {
      --crew_.idle_;
      assistants_.push_back(std::async(std::launch::async, [this] { Share([] {}); }));
    }
  }

  void AskStop() {
    if (stop_ && stop_()) Fail(0, search::Stopped());
  }

  // Earlier items go on, since one of them may fail too.
  void Fail(size_t item, const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (item >= end_) return;
    end_ = item;
    status_ = status;
  }

  Crew& crew_;
  const Work work_;
  const StopCheck& stop_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point asked_ = start_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> end_;
  std::mutex mutex_;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::future<void>> assistants_;
};

absl::Status Crew::ForEach(size_t items, Work work, const StopCheck& stop) {
  return Batch(*this, items, work, stop).Run();
}

}  // namespace kstep
