#include "common/model/model_file.h"

#include <limits>

#include "gmock/gmock.h"

namespace kstep {
namespace {

using testing::HasSubstr;

const Model kModel = {PolicyKind::kSweep, {{"k", "3"}}, 7, {{"w", {2, 2}, {1, 2, 3, 4.5}}}};

TEST(ModelFile, ReadsBackAndNoticesEveryDamagedOrMissingByte) {
  const std::string bytes = EncodeModel(kModel);
  EXPECT_EQ(*DecodeModel(bytes), kModel);
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_FALSE(DecodeModel(bytes.substr(0, i)).ok()) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = bytes;
      damaged[i] ^= 1 << bit;
      EXPECT_FALSE(DecodeModel(damaged).ok()) << i;
    }
  }
}

TEST(ModelFile, RefusesLaterVersionsAndUnsoundTensors) {
  EXPECT_THAT(DecodeModel(Seal({"kstep model", 99}, "x")).status().ToString(),
              HasSubstr("upgrade"));
  Model model = kModel;
  model.tensors[0].values[1] = std::numeric_limits<float>::infinity();
  EXPECT_THAT(DecodeModel(EncodeModel(model)).status().ToString(), HasSubstr("not finite"));
  model.tensors[0].values = {1};
  EXPECT_THAT(DecodeModel(EncodeModel(model)).status().ToString(), HasSubstr("shape"));
}

}  // namespace
}  // namespace kstep
