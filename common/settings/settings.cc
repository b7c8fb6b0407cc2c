#include "common/settings/settings.h"

#include <algorithm>
#include <type_traits>

#include "common/base/status.h"
#include "common/policy/shape.h"
#include "common/search/search.h"

namespace kstep {
namespace {

// From this product of k and the vertices on, a state costs so much that many small units pay.
constexpr int kLargeTask = 200;

// Where the defaults for this policy, network and task differ from the declared ones.
SettingsText DefaultsFor(const Settings& task, bool has_module) {
  if (task.policy == PolicyKind::kSweep) {
    return {{"family", "erdos_renyi,regular,barabasi_albert,torus,geometric,triangulations"},
            {"nodes", "500..2000"},
            {"p", "0.002..0.03"},
            {"degree", "4..20"},
            {"weights", "unit,signed,uniform,gaussian,heavy_tailed"},
            {"balance", "rl"},
            {"optimizer", "adam"},
            {"learning_rate", "0.002"},
            {"perturbation", "0.07"},
            {"schedule_updates", "1000"},
            {"evaluate_every", "100"}};
  }
  if (task.policy == PolicyKind::kWalk) {
    return {{"problem",
             "maxcut,maxcut,maxcut,qubo,ising,independent_set,satisfaction,satisfaction,"
             "satisfaction,colouring,"
             "colouring,tour,tour,assignment,"
             "counts,counts,bisection,densest_subgraph,portfolio,knapsack"},
            {"family",
             "erdos_renyi,erdos_renyi,regular,barabasi_albert,torus,geometric,triangulations"},
            {"nodes", "250..1600"},
            {"p", "0.004..0.1"},
            {"degree", "4..20"},
            {"weights", "unit,unit,signed,signed,uniform,gaussian"},
            {"balance", "rl"},
            {"optimizer", "adam"},
            {"unit_runs", "2"},
            {"schedule_updates", "200"},
            {"evaluate_every", "100"}};
  }
  SettingsText defaults;
  // A trajectory of more flips reaches further through the graph, and has more shapes.
  if (task.k > 3) defaults = {{"width", "32"}, {"layers", "8"}, {"screen", "24"}};
  // On the paper's own task they would leave the network nothing to learn.
  if (task.k > 3 || task.problem.items != Settings().problem.items) {
    defaults["continuations"] = "true";
  }
  if (int64_t{task.k} * task.nodes.high >= kLargeTask) {
    defaults.insert({{"units", "32"},
                     {"shard_units", "2"},
                     {"lag", "2"},
                     {"unit_labels", "3"},
                     {"unit_starts", "2"},
                     {"screen", "24"},
                     {"schedule_updates", "2000"},
                     {"validation_states", "2000"}});
  }
  // A module's forward pass costs far more than ours, so less screening pays.
  if (has_module) {
    defaults["screen"] = "10";
    defaults.insert(
        {{"unit_starts", "4"}, {"schedule_updates", "2000"}, {"validation_states", "2000"}});
  }
  return defaults;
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

absl::StatusOr<Settings> ParseAll(const SettingsText& text) {
  Settings settings;
#define KSTEP_SETTING(group, type, name, value, lowest, highest, help) \
  KSTEP_RETURN_IF_ERROR(Parse(text, #name, lowest, highest, &settings.name));
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  return settings;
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
  if (settings.policy == PolicyKind::kLookahead && settings.k > settings.nodes.low) {
    return Invalid("--k=", settings.k, " is more than the ", settings.nodes.low,
                   " vertices of --nodes");
  }
  if (settings.min_k > settings.k) return Invalid("--min_k is more than --k");
  if (settings.label_k > settings.k) return Invalid("--label_k is more than --k");
  if (settings.label_nodes > 0 && settings.label_nodes < settings.k) {
    return Invalid("--label_nodes is less than --k");
  }
  if (LargestGraph(settings, std::max(settings.nodes.high, settings.label_nodes)) >
      settings.largest_graph()) {
    return Invalid("--nodes with this --p, --degree or --problem passes the limit of ",
                   settings.largest_graph(), " vertices and edges in a training graph");
  }
  return absl::OkStatus();
}

}  // namespace

ProblemSource Settings::Source(std::vector<Problem> own) const {
  ProblemSource source{.distribution = {family, nodes, p, degree, weights, problem},
                       .own_share = graph_share};
  for (Problem& problem : own)
    source.own.push_back(std::make_shared<const Problem>(std::move(problem)));
  return source;
}

double Settings::Progress(int64_t update) const {
  return std::min(1.0, static_cast<double>(update) / schedule_updates);
}

SettingsText ToText(const Settings& settings) {
  return {
#define KSTEP_SETTING(group, type, name, ...) {#name, absl::UnparseFlag(settings.name)},
#include "common/settings/settings.inc"
#undef KSTEP_SETTING
  };
}

absl::StatusOr<Settings> FromText(SettingsText text) {
  KSTEP_ASSIGN_OR_RETURN(const Settings task, ParseAll(text));
  text.merge(DefaultsFor(task, !text["network"].empty()));
  KSTEP_ASSIGN_OR_RETURN(Settings settings, ParseAll(text));
  KSTEP_RETURN_IF_ERROR(CheckTogether(settings));
  return settings;
}

}  // namespace kstep
