// The settings of a run. settings.inc declares them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/graph/generate.h"
#include "common/policy/shape.h"

namespace kstep {

enum class LabelRule { kSet, kOne };
inline auto Names(LabelRule) { return std::array{"set", "one"}; }

enum class Balance { kNormalized, kSum, kIl, kRl, kSchedule, kProject };
inline auto Names(Balance) {
  return std::array{"normalized", "sum", "il", "rl", "schedule", "project"};
}

enum class OptimizerKind { kAdam, kSgd, kMuon };
inline auto Names(OptimizerKind) { return std::array{"adam", "sgd", "muon"}; }

struct Settings {
#define KSTEP_SETTING(group, type, name, value, lowest, highest, help) type name = value;
#include "common/settings/settings.inc"
#undef KSTEP_SETTING

  // The random graphs that these settings describe, mixed with the user's `own` problems.
  ProblemSource Source(std::vector<Problem> own = {}) const;
  Shape shape() const { return {width, layers, continuations}; }
  // No graph that is trained on has more vertices and edges together. Penalties couple many pairs,
  // so the walk's limit is higher.
  size_t largest_graph() const { return policy == PolicyKind::kLookahead ? 250'000 : 4'000'000; }
  // From 0 to 1 over the schedule.
  double Progress(int64_t update) const;
  bool imitates() const { return balance != Balance::kRl; }
  bool reinforces() const { return balance != Balance::kIl; }
};

// The saved form: flag text, by name.
using SettingsText = std::map<std::string, std::string>;

SettingsText ToText(const Settings& settings);

// A setting that `text` lacks takes its default for that policy, network and task, and names that
// are no settings are passed over. Errors name the flag.
absl::StatusOr<Settings> FromText(SettingsText text);

}  // namespace kstep
