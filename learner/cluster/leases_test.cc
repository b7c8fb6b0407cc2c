#include "learner/cluster/leases.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using ::testing::IsEmpty;

constexpr WorkerId kActor = 1, kOtherActor = 2, kOracle = 11, kOtherOracle = 12;

class LeasesTest : public testing::Test {
 protected:
  std::vector<Grant> After(Duration time) {
    now_ += time;
    leases_.Expire(now_);
    return leases_.Assign(now_);
  }

  Grant One(Duration time = {}) {
    const std::vector<Grant> grants = After(time);
    EXPECT_EQ(grants.size(), 1);
    return grants.at(0);
  }

  // Adds kActor, and has it finish a unit in `time`.
  void LearnUsualTime(Duration time) {
    leases_.SetThreads(kActor, 1);
    leases_.AddUnit({0, 0}, false);
    const Grant grant = One();
    leases_.RemoveUnit(*leases_.ResultCame(grant.lease, kActor, now_ += time));
  }

  Leases leases_;
  Time now_;
};

TEST_F(LeasesTest, OldestUnitsGoFirstAndAreSpreadOverActors) {
  for (const UnitId unit : {UnitId{6, 0}, {5, 1}, {5, 0}}) leases_.AddUnit(unit, false);
  leases_.SetThreads(kActor, 1);
  leases_.SetThreads(kOtherActor, 1);
  const std::vector<Grant> grants = After({});
  ASSERT_EQ(grants.size(), 2);
  EXPECT_EQ(grants[0].unit, (UnitId{5, 0}));
  EXPECT_EQ(grants[1].unit, (UnitId{5, 1}));
  EXPECT_NE(grants[0].worker, grants[1].worker);
}

TEST_F(LeasesTest, OnlyShortUnitsAreQueuedAtAnActor) {
  for (const auto& [time, held] : {std::pair(milliseconds(5), 2), {milliseconds(500), 1}}) {
    leases_ = Leases();
    LearnUsualTime(time);
    for (int i = 0; i < 5; ++i) leases_.AddUnit({1, i}, false);
    EXPECT_EQ(After({}).size(), held);
  }
}

TEST_F(LeasesTest, ABrokenConnectionFreesItsLeasesAtOnce) {
  leases_.AddUnit({0, 0}, true);
  leases_.SetThreads(kActor, 1);
  EXPECT_THAT(After({}), IsEmpty());
  leases_.AddOracle(kOracle, 1);
  const Grant first = One();
  leases_.SetThreads(kOtherActor, 1);
  leases_.AddOracle(kOtherOracle, 1);
  leases_.RemoveWorker(kActor);
  EXPECT_EQ(One().worker, kOtherActor);
  leases_.RemoveWorker(kOracle);
  EXPECT_EQ(One().oracle, kOtherOracle);
  EXPECT_FALSE(leases_.LabelsCame(first.lease, now_));
}

TEST_F(LeasesTest, ASilentActorIsReplacedAndGivenNothingMore) {
  LearnUsualTime(milliseconds(1));
  leases_.AddUnit({1, 0}, false);
  const Grant first = One();
  leases_.SetThreads(kOtherActor, 1);
  EXPECT_THAT(After(Leases::kLeastPatience), IsEmpty());
  const Grant second = One(milliseconds(1));
  EXPECT_EQ(second.worker, kOtherActor);
  EXPECT_TRUE(second.repeated);
  leases_.RemoveUnit(*leases_.ResultCame(second.lease, kOtherActor, now_));
  for (int i = 0; i < 4; ++i) leases_.AddUnit({2, i}, false);
  for (const Grant& grant : After({})) EXPECT_EQ(grant.worker, kOtherActor);
  EXPECT_EQ(leases_.ResultCame(first.lease, kActor, now_), (UnitId{1, 0}));
  EXPECT_EQ(After({}).at(0).worker, kActor);
}

TEST_F(LeasesTest, LatenessFollowsTheUsualTimeAndDoublesForEachCopy) {
  LearnUsualTime(seconds(2));
  leases_.AddUnit({1, 0}, false);
  One();
  leases_.SetThreads(kOtherActor, 1);
  leases_.SetThreads(3, 1);
  EXPECT_THAT(After(seconds(8)), IsEmpty());
  One(seconds(1));
  EXPECT_THAT(After(seconds(16)), IsEmpty());
  EXPECT_EQ(One(seconds(1)).worker, 3);
}

TEST_F(LeasesTest, LongUnitsAmongMoreShortOnesAreNotLate) {
  for (const int time : {1, 1, 10, 1, 10}) LearnUsualTime(seconds(time));
  leases_.AddUnit({1, 0}, false);
  One();
  leases_.SetThreads(kOtherActor, 1);
  EXPECT_THAT(After(seconds(20)), IsEmpty());
}

TEST_F(LeasesTest, ASilentOracleIsAvoided) {
  LearnUsualTime(milliseconds(1));
  leases_.AddOracle(kOracle, 64);
  leases_.AddOracle(kOtherOracle, 1);
  leases_.AddUnit({1, 0}, true);
  const Grant first = One();
  ASSERT_EQ(first.oracle, kOracle);
  leases_.ResultCame(first.lease, kActor, now_);
  leases_.AddUnit({1, 1}, true);
  const std::vector<Grant> grants = After(seconds(1));
  ASSERT_EQ(grants.size(), 2);
  for (const Grant& grant : grants) EXPECT_EQ(grant.oracle, kOtherOracle);
}

TEST_F(LeasesTest, AnOracleThatIsMerelySlowIsNotGivenCopies) {
  leases_.SetThreads(kActor, 1);
  leases_.AddOracle(kOracle, 1);
  leases_.AddUnit({0, 0}, true);
  leases_.ResultCame(One().lease, kActor, now_);
  EXPECT_THAT(After(seconds(60)), IsEmpty());
  One(seconds(60));
}

TEST_F(LeasesTest, OnlyFailuresOfTheComputationEndTheRun) {
  leases_.AddUnit({4, 2}, false);
  for (int i = 0; i < 10; ++i) {
    leases_.SetThreads(kActor, 1);
    leases_.Lost(One().lease, kActor, now_);
    EXPECT_THAT(After({}), IsEmpty());
    One(Leases::kRetryPause);
    leases_.RemoveWorker(kActor);
  }
  leases_.SetThreads(kActor, 1);
  EXPECT_TRUE(leases_.Failed(One().lease, kActor, "why").ok());
  EXPECT_TRUE(leases_.Failed(One().lease, kActor, "why").ok());
  EXPECT_EQ(leases_.Failed(One().lease, kActor, "why").message(),
            "unit 2 of update 4 failed 3 times: why");
}

TEST_F(LeasesTest, NobodyDeliversWhatTheyWereNotAskedFor) {
  leases_.AddUnit({0, 0}, false);
  leases_.SetThreads(kActor, 1);
  const Grant grant = One();
  EXPECT_FALSE(leases_.ResultCame(grant.lease, kOtherActor, now_));
  EXPECT_FALSE(leases_.ResultCame(grant.lease + 1, kActor, now_));
  EXPECT_FALSE(leases_.LabelsCame(grant.lease, now_));
  EXPECT_TRUE(leases_.ResultCame(grant.lease, kActor, now_));
  EXPECT_FALSE(leases_.ResultCame(grant.lease, kActor, now_));
}

}  // namespace
}  // namespace kstep
