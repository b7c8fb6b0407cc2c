#include "oracle_service/memory_budget.h"

#include <atomic>
#include <thread>
#include <vector>

#include "common/graph/random.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

TEST(MemoryBudget, RefusesWhatCouldNeverFitAndLetsAWaiterGiveUp) {
  MemoryBudget budget(1e9);
  MemoryBudget::Claim first(budget), second(budget);
  EXPECT_TRUE(absl::IsResourceExhausted(first.Await(1e9, 0, {})));
  ASSERT_TRUE(first.Await(budget.capacity(), 0, {}).ok());
  EXPECT_FALSE(second.TryResize(1e8));
  EXPECT_TRUE(absl::IsCancelled(second.Await(1e8, 0, [] { return true; })));
  EXPECT_TRUE(first.TryResize(1e8));
  EXPECT_TRUE(second.TryResize(1e8));
}

TEST(MemoryBudget, AllGetTheirTurnAndNeverHoldTooMuchTogether) {
  MemoryBudget budget(1e9);
  std::atomic<int64_t> held = 0;
  std::vector<std::jthread> callers;
  for (uint64_t i = 0; i < 8; ++i) {
    callers.emplace_back([&, i] {
      Random random({i});
      for (int call = 0; call < 200; ++call) {
        const int64_t bytes = random.Below(budget.capacity());
        MemoryBudget::Claim claim(budget);
        ASSERT_TRUE(claim.Await(bytes, 1e6, {}).ok());
        EXPECT_LE(held += bytes, budget.capacity());
        std::this_thread::yield();
        held -= bytes;
      }
    });
  }
}

}  // namespace
}  // namespace kstep
