// The lock on a file system without flock. tests/cluster/test_resume.py tries the usual one.
#include "learner/run_lock.h"

#include <cerrno>
#include <fstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

// What Lustre answers unless it is mounted with -o flock.
extern "C" int flock(int, int) {  // NOLINT(readability-identifier-naming)
  errno = ENOSYS;
  return -1;
}

namespace kstep {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class WithoutFlock : public testing::Test {
 protected:
  WithoutFlock() { fs::create_directories(folder_); }
  ~WithoutFlock() override { fs::remove_all(folder_); }

  const fs::path folder_ = fs::path(testing::TempDir()) / ("lock" + std::to_string(getpid()));
};

TEST_F(WithoutFlock, ALiveHolderKeepsOthersOut) {
  auto first = RunLock::Take(folder_, 100ms);
  ASSERT_TRUE(first.ok());
  EXPECT_THAT(std::string(RunLock::Take(folder_, 2000ms).status().message()),
              testing::HasSubstr("another learner is using"));
  EXPECT_TRUE((*first)->Check().ok());
  first->reset();
  EXPECT_TRUE(fs::is_empty(folder_));
}

TEST_F(WithoutFlock, ADeadHoldersFileIsTakenOver) {
  std::ofstream(folder_ / "learner.lock").close();
  EXPECT_TRUE(RunLock::Take(folder_, 20ms).ok());
}

TEST_F(WithoutFlock, AHolderThatWasSuspendedFindsOutAndLeavesTheNewLockAlone) {
  auto suspended = RunLock::Take(folder_, std::chrono::hours(1));
  const auto second = RunLock::Take(folder_, 20ms);
  ASSERT_TRUE(suspended.ok() && second.ok());
  EXPECT_FALSE((*suspended)->Check().ok());
  suspended->reset();
  EXPECT_TRUE(fs::exists(folder_ / "learner.lock"));
  EXPECT_TRUE((*second)->Check().ok());
}

}  // namespace
}  // namespace kstep
