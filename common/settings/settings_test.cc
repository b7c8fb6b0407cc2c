#include "common/settings/settings.h"

#include "gmock/gmock.h"

namespace kstep {
namespace {

TEST(Settings, TheSavedFormLosesNothing) {
  Settings settings;
  settings.learning_rate = 0.1 + 0.2;
  settings.seed = ~uint64_t{0};
  settings.nodes = {10, 50};
  settings.p = {0.05, 0.5};
  settings.weights = {{Weights::kSigned, Weights::kGaussian}};
  const Settings read = *FromText(ToText(settings));
  EXPECT_EQ(read.learning_rate, settings.learning_rate);
  EXPECT_EQ(read.seed, settings.seed);
  EXPECT_EQ(read.p.high, 0.5);
  EXPECT_EQ(ToText(read), ToText(settings));
}

TEST(Settings, ErrorsNameTheFlag) {
  const SettingsText bad = {{"k", "21"},       {"mu", "nan"},    {"p", "0.5..2"},
                            {"lag", "-1"},     {"width", "24"},  {"balance", "both"},
                            {"nodes", "9999"}, {"label_k", "4"}, {"degree", "9..3"}};
  for (const auto& [name, value] : bad) {
    EXPECT_THAT(FromText({{name, value}}).status().ToString(), testing::HasSubstr("--" + name));
  }
}

}  // namespace
}  // namespace kstep
