#include "common/settings/settings.h"

#include <type_traits>

#include "absl/strings/numbers.h"
#include "common/base/status.h"
#include "common/policy/layout.h"
#include "common/search/search.h"

namespace kstep {
namespace {

// Where a policy's defaults differ from the declared ones.
SettingsText DefaultsOf(const std::string& policy) {
  if (policy != "sweep") return {};
  return {{"family", "erdos_renyi,regular,barabasi_albert,torus,geometric,triangulations"},
          {"nodes", "500..2000"},
          {"p", "0.002..0.03"},
          {"degree", "4..20"},
          {"weights", "unit,signed,uniform,gaussian,heavy_tailed"},
          {"balance", "rl"},
          {"schedule_updates", "1000"},
          {"evaluate_every", "100"}};
}

template <typename T>
bool Within(const T& value, double lowest, double highest) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
    return value >= lowest && value <= highest;
  } else if constexpr (requires { value.low; }) {
    return value.low >= lowest && value.high <= highest;
  } else {
    return true;
  }
}

template <typename T>
absl::Status Parse(const SettingsText& text, const char* name, double lowest, double highest,
                   T* value) {
  const auto entry = text.find(name);
  if (entry == text.end()) return absl::OkStatus();
  if (std::string error; !absl::ParseFlag(entry->second, value, &error)) {
    return Invalid("--", name, "=", entry->second, " is not valid: ", error);
  }
  if (Within(*value, lowest, highest)) return absl::OkStatus();
  return Invalid("--", name, "=", entry->second, " is out of range: it goes from ", lowest, " to ",
                 highest);
}

// The expected vertices and edges of the largest graph of `nodes` vertices.
double LargestGraph(const Settings& settings, double nodes) {
  return nodes * (1 + LargestDegree(settings.Source().distribution, nodes) / 2);
}

absl::Status CheckTogether(const Settings& settings) {
  if (settings.policy == PolicyKind::kSweep && settings.imitates()) {
    return Invalid("--balance must be rl under --policy=sweep, which has no labels to imitate");
  }
  if (settings.width % kWidthStep != 0) {
    return Invalid("--width=", settings.width, " is not a multiple of ", kWidthStep);
  }
  if (settings.k > settings.nodes.low) {
    return Invalid("--k=", settings.k, " is more than the ", settings.nodes.low,
                   " vertices of --nodes");
  }
  if (settings.label_k > settings.k) return Invalid("--label_k is more than --k");
  if (settings.label_nodes > 0 && settings.label_nodes < settings.k) {
    return Invalid("--label_nodes is less than --k");
  }
  if (LargestGraph(settings, std::max(settings.nodes.high, settings.label_nodes)) >
      kMaxTrainingGraphSize) {
    return Invalid("--nodes with this --p or --degree passes the limit of ", kMaxTrainingGraphSize,
                   " vertices and edges in a training graph");
  }
  return absl::OkStatus();
}

}  // namespace

ProblemSource Settings::Source(std::vector<Problem> own) const {
  ProblemSource source{.distribution = {family, nodes, p, degree, weights},
                       .own_share = graph_share};
  for (Problem& problem : own)
    source.own.push_back(std::make_shared<const Problem>(std::move(problem)));
  return source;
}

SettingsText ToText(const Settings& settings) {
  return {
#define KSTEP_SETTING(group, type, name, ...) {#name, absl::UnparseFlag(settings.name)},
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  };
}

absl::StatusOr<Settings> FromText(SettingsText text) {
  if (text.contains("policy")) text.merge(DefaultsOf(text["policy"]));
  Settings settings;
  // A trajectory of more flips reaches further through the graph, and has more shapes.
  if (int k; text.contains("k") && absl::SimpleAtoi(text["k"], &k) && k > 3) {
    settings.width = 32;
    settings.layers = 8;
  }
#define KSTEP_SETTING(group, type, name, value, lowest, highest, help) \
  KSTEP_RETURN_IF_ERROR(Parse(text, #name, lowest, highest, &settings.name));
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  KSTEP_RETURN_IF_ERROR(CheckTogether(settings));
  return settings;
}

}  // namespace kstep
