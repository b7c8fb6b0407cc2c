#include "common/search/crew.h"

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

TEST(Crew, DoesEveryItemOnce) {
  Crew crew(4);
  for (const size_t items : {0, 1, 7, 300'000}) {
    std::vector<std::atomic<int>> done(items);
    ASSERT_TRUE(crew.ForEach(items,
                             [&](size_t i, Searcher&, const StopCheck&) {
                               ++done[i];
                               return absl::OkStatus();
                             })
                    .ok());
    for (const auto& count : done) ASSERT_EQ(count, 1);
  }
}

TEST(Crew, PutsEveryThreadOnLongItemsAndStopsThemAll) {
  Crew crew(3);
  for (int round = 0; round < 2; ++round) {
    std::atomic<int> started = 0;
    const absl::Status status = crew.ForEach(
        10,
        [&](size_t, Searcher&, const StopCheck& stop) {
          ++started;
          return RunUntil(stop);
        },
        [&] { return started >= 3; });
    EXPECT_TRUE(absl::IsCancelled(status));
    EXPECT_EQ(started, 3);
  }
}

TEST(Crew, ReportsTheFirstItemThatFailsWhicheverFailsSooner) {
  std::atomic<bool> later_failed = false;
  const absl::Status status = Crew(2).ForEach(2, [&](size_t i, Searcher&, const StopCheck& stop) {
    while (i == 0 && !later_failed) stop();
    later_failed = true;
    return Invalid(i);
  });
  EXPECT_EQ(status.message(), "0");
}

}  // namespace
}  // namespace kstep
