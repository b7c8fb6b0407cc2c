#include "common/base/file.h"

#include "gmock/gmock.h"

namespace kstep {
namespace {

using testing::HasSubstr;

TEST(File, ReplacesAppendsAndReadsBack) {
  const std::string path = testing::TempDir() + "kstep_file_test";
  ASSERT_TRUE(WriteFileAtomically(path, "old").ok());
  ASSERT_TRUE(WriteFileAtomically(path, "new").ok());
  ASSERT_TRUE(AppendToFile(path, "er").ok());
  EXPECT_EQ(*ReadFile(path), "newer");
  EXPECT_FALSE(std::filesystem::exists(path + ".partial"));
  EXPECT_THAT(ReadFile(path, 4).status().ToString(), HasSubstr("limit of 4 bytes"));
  std::filesystem::remove(path);
}

TEST(File, ErrorsNameTheFileAndTheCause) {
  EXPECT_THAT(ReadFile("/no/such").status().ToString(), HasSubstr("/no/such: No such file"));
  EXPECT_THAT(ReadFile("/").status().ToString(), HasSubstr("Is a directory"));
  EXPECT_THAT(AppendToFile("/dev/full", "x").ToString(), HasSubstr("/dev/full: No space"));
}

}  // namespace
}  // namespace kstep
