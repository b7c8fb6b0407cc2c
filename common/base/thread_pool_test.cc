#include "common/base/thread_pool.h"

#include <atomic>
#include <thread>
#include <vector>

#include "common/base/status.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

absl::Status RunUntil(const StopCheck& stop) {
  while (!stop()) std::this_thread::yield();
  return absl::CancelledError("stopped");
}

TEST(ThreadPool, DoesEveryItemOnce) {
  ThreadPool pool(4);
  for (const size_t items : {0, 1, 7, 300'000}) {
    std::vector<std::atomic<int>> done(items);
    ASSERT_TRUE(pool.ForEach(items,
                             [&](size_t i, const StopCheck&) {
                               ++done[i];
                               return absl::OkStatus();
                             })
                    .ok());
    for (const auto& count : done) ASSERT_EQ(count, 1);
  }
}

TEST(ThreadPool, PutsEveryThreadOnLongItemsAndStopsThemAll) {
  ThreadPool pool(3);
  for (int round = 0; round < 2; ++round) {
    std::atomic<int> started = 0;
    const absl::Status status = pool.ForEach(
        10,
        [&](size_t, const StopCheck& stop) {
          ++started;
          return RunUntil(stop);
        },
        [&] { return started >= 3; });
    EXPECT_TRUE(absl::IsCancelled(status));
    EXPECT_EQ(started, 3);
  }
}

TEST(ThreadPool, ReportsTheFirstItemThatFailsWhicheverFailsSooner) {
  std::atomic<bool> later_failed = false;
  const absl::Status status = ThreadPool(2).ForEach(2, [&](size_t i, const StopCheck& stop) {
    while (i == 0 && !later_failed) stop();
    later_failed = true;
    return Invalid(i);
  });
  EXPECT_EQ(status.message(), "0");
}

TEST(ThreadPool, RunningOutOfMemoryOnAnotherThreadIsAnError) {
  const absl::Status status = ThreadPool(2).ForEach(2, [](size_t i, const StopCheck& stop) {
    if (i == 1) throw std::bad_alloc();
    return RunUntil(stop);
  });
  EXPECT_EQ(status, OutOfMemory());
}

}  // namespace
}  // namespace kstep
