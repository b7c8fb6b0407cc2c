#include <csignal>
#include <filesystem>

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "common/base/cores.h"
#include "common/base/file.h"
#include "common/process/child.h"
#include "common/process/command_line.h"
#include "common/process/fatal.h"
#include "common/process/signals.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

ABSL_FLAG(int, size, 3, "How large");
ABSL_FLAG(bool, be_quick, false, "Hurry");
ABSL_FLAG(int, foreign, 0, "Of another program");

namespace kstep {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::filesystem::path Write(const std::string& name, const std::string& text) {
  const auto path = std::filesystem::path(testing::TempDir()) / "kstep_process_test" / name;
  std::filesystem::create_directories(path.parent_path());
  EXPECT_TRUE(WriteFileAtomically(path, text).ok());
  return path;
}

class CommandLine : public testing::Test {
 protected:
  int Run(std::vector<std::string> words, const absl::Status& result = absl::OkStatus()) {
    words.insert(words.begin(), "program");
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    const Usage usage = {"program FILE", "About.", {{"Shape", {"size", "be_quick"}}}, "program a"};
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = RunProgram(argv.size(), argv.data(), usage, [&](const auto& arguments) {
      arguments_ = arguments;
      return result;
    });
    printed_ = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
    return status;
  }

  absl::FlagSaver saver_;
  std::vector<std::string> arguments_;
  std::string printed_;
};

TEST_F(CommandLine, SeparatesFlagsFromArguments) {
  EXPECT_EQ(Run({"a", "--size", "-5", "--be-quick", "-", "--", "--help"}), 0);
  EXPECT_THAT(arguments_, ElementsAre("a", "-", "--help"));
  EXPECT_EQ(absl::GetFlag(FLAGS_size), -5);
  EXPECT_TRUE(absl::GetFlag(FLAGS_be_quick));
  EXPECT_TRUE(FlagWasGiven("size"));
  EXPECT_FALSE(FlagWasGiven("foreign"));
}

TEST_F(CommandLine, RefusesABadFlagInOneLineThatNamesIt) {
  for (const std::string name : {"foreign", "size", "nosize", "log_level"}) {
    for (const std::string value : {"", "=x"}) {
      EXPECT_EQ(Run({"--" + name + value}), 2);
      EXPECT_THAT(printed_, HasSubstr(name));
      EXPECT_EQ(printed_.find('\n'), printed_.size() - 1);
    }
  }
}

TEST_F(CommandLine, SuggestsOnlyTheProgramsOwnFlags) {
  for (const char* typed : {"--be_qiuck", "--bequick", "--BE_QUICK", "--quick"}) {
    EXPECT_EQ(Run({typed}), 2);
    EXPECT_THAT(printed_, HasSubstr("did you mean --be_quick?"));
  }
  for (const char* typed : {"--foreing=1", "--x", "--colour=red"}) {
    EXPECT_EQ(Run({typed}), 2);
    EXPECT_THAT(printed_, Not(HasSubstr("did you mean")));
  }
}

TEST_F(CommandLine, ReadsFlagFilesAsEditorsSaveThem) {
  const std::string path = Write("a.flags", "\xEF\xBB\xBF--size=7 \r\n\r\n# Why\r\n--be_quick");
  EXPECT_EQ(Run({"--size=1", "--flagfile=" + path, "--nobe_quick"}), 0);
  EXPECT_EQ(absl::GetFlag(FLAGS_size), 7);
  EXPECT_FALSE(absl::GetFlag(FLAGS_be_quick));

  Write("a.flags", "--size=7\n--foreign=1\n");
  EXPECT_EQ(Run({"--flagfile", path}), 2);
  EXPECT_THAT(printed_, HasSubstr("a.flags:2: unknown flag --foreign"));

  Write("a.flags", "--flagfile=" + path);
  EXPECT_EQ(Run({"--flagfile", path}), 2);
}

TEST_F(CommandLine, HelpShowsOnlyTheProgramsOwnFlags) {
  EXPECT_EQ(Run({"--size=9", "--help"}), 0);
  EXPECT_THAT(printed_, AllOf(HasSubstr("Shape:\n  --size=3 "), HasSubstr("Example:\n  program a"),
                              Not(HasSubstr("foreign"))));
}

TEST_F(CommandLine, PrintsAFailureAsOneLine) {
  EXPECT_EQ(Run({}, absl::InternalError("two\nlines")), 1);
  EXPECT_THAT(printed_, testing::EndsWith(": two lines\n"));
}

TEST_F(CommandLine, SpellsTheLibrarysOptionsAsFlags) {
  EXPECT_EQ(Run({}, absl::InternalError("a ` name; `size=4` or `be_quick`, not `other`")), 1);
  EXPECT_THAT(printed_, testing::EndsWith(": a ` name; --size=4 or --be_quick, not `other`\n"));
}

TEST_F(CommandLine, RefusesAnUnusedFlagUnlessAFileGaveIt) {
  Run({"--flagfile=" + Write("b.flags", "--size=7\n").string(), "--be_quick"});
  EXPECT_TRUE(RefuseUnused({"size"}, "here").ok());
  EXPECT_EQ(RefuseUnused({"size", "be_quick"}, "here").message(), "--be_quick has no effect here");
}

TEST(FatalDeathTest, RunningOutOfMemoryOnAnyThreadIsOneLine) {
  const auto exhaust = [] {
    ReportExhaustion();
    std::thread([] { throw std::bad_alloc(); }).join();
  };
  EXPECT_EXIT(exhaust(), testing::ExitedWithCode(1), "^[a-z_]*: out of memory\n$");
}

TEST(Cores, TheTightestQuotaOfAnyAncestorCounts) {
  const auto root = Write("cgroup/cpu.max", "max 100000\n").parent_path();
  Write("cgroup/a/cpu.max", "150000 100000\n");
  Write("cgroup/a/b/cpu.max", "400000 100000\n");
  Write("cgroup/old/cpu.cfs_quota_us", "25000\n");
  Write("cgroup/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CgroupLimit(Resource::kCores, root, "/a/b"), 1.5);
  EXPECT_EQ(CgroupLimit(Resource::kCores, root, "/old"), 0.25);
  EXPECT_EQ(CgroupLimit(Resource::kCores, root, "/"), std::nullopt);
  EXPECT_GE(AvailableCores(), 1);
  Write("cgroup/a/memory.max", "5000\n");
  Write("cgroup/a/b/memory.max", "max\n");
  EXPECT_EQ(CgroupLimit(Resource::kMemory, root, "/a/b"), 5000);
}

TEST(Signals, EachSignalRequestsAStop) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::signal(number, SIG_DFL);
    const StopSignal signal;
    EXPECT_TRUE(SleepFor(std::chrono::nanoseconds(1), signal.token()));
    raise(number);
    EXPECT_FALSE(SleepFor(std::chrono::minutes(1), signal.token()));
  }
}

TEST(Child, SaysHowItEnded) {
  const auto exits = Child::Start({"/bin/sh", {"-c", "exit $CODE"}, {{"CODE", "3"}}});
  EXPECT_EQ((*exits)->Wait().message(), "exited with status 3");
  const auto waits = Child::Start({"/bin/cat"});
  (*waits)->Kill();
  EXPECT_THAT(std::string((*waits)->Wait().message()), HasSubstr("signal 9"));
  EXPECT_THAT(Child::Start({"/no/such"}).status().ToString(), HasSubstr("/no/such"));
}

}  // namespace
}  // namespace kstep
