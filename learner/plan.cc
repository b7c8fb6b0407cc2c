#include "learner/plan.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/model/model_file.h"
#include "common/wire/graph_hash.h"

namespace kstep {
namespace {

SettingsText SettingsOf(const v1::Checkpoint& checkpoint) {
  SettingsText text;
  for (const v1::Setting& setting : checkpoint.settings()) text[setting.name()] = setting.value();
  return text;
}

// A setting that is newer than the checkpoint had its declared default there.
SettingsText SettingsWithDefaults(const v1::Checkpoint& checkpoint) {
  SettingsText text = SettingsOf(checkpoint);
  text.merge(ToText(Settings()));
  return text;
}

}  // namespace

absl::StatusOr<Settings> ChooseSettings(const Request& request,
                                        const std::optional<v1::Checkpoint>& checkpoint) {
  SettingsText text = request.chosen;
  if (checkpoint) text.merge(SettingsWithDefaults(*checkpoint));
  text["network"] = request.network;
  // The user's own problems are seldom as easy as the paper's.
  if (request.has_graphs) text.emplace("continuations", "true");
  if (request.init_model) {
    text.emplace("policy", absl::UnparseFlag(request.init_model->policy));
    for (const char* name : {"width", "layers", "k", "exactly"}) {
      const auto setting = request.init_model->settings.find(name);
      if (setting != request.init_model->settings.end()) text.insert(*setting);
    }
    const auto continuations = request.init_model->settings.find("continuations");
    if (continuations != request.init_model->settings.end() && continuations->second == "true")
      text.insert(*continuations);
  }
  KSTEP_ASSIGN_OR_RETURN(Settings settings, FromText(text));
  if (request.updates && !text.contains("schedule_updates")) {
    settings.schedule_updates = std::max(settings.schedule_updates, *request.updates);
  }
  if (!request.network.empty() && settings.policy != PolicyKind::kLookahead) {
    return Invalid("--network is only for --policy=lookahead");
  }
  if (request.target_accuracy && settings.policy != PolicyKind::kLookahead) {
    return Invalid("--stop_at_accuracy is only for --policy=lookahead");
  }
  return settings;
}

absl::Status RefuseUnusedSettings(const Request& request, const Settings& settings) {
  const bool has_graphs = request.has_graphs;
  const bool sweep = settings.policy == PolicyKind::kSweep;
  const bool walk = settings.policy == PolicyKind::kWalk;
  const bool normalizes =
      settings.balance != Balance::kSum && settings.imitates() && settings.reinforces();
  const GraphDistribution distribution = settings.Source().distribution;
  const bool random_graphs = !has_graphs || settings.graph_share < 1;
  const auto with = [](const char* flag, const auto& value) {
    return absl::StrCat("with --", flag, "=", absl::UnparseFlag(value));
  };
  const std::string family = with("family", settings.family),
                    balance = with("balance", settings.balance),
                    policy = with("policy", settings.policy);
  const std::string own_only = "with --graphs, unless --graph_share is below 1";
  const std::tuple<bool, std::vector<std::string>, std::string> rules[] = {
      {!sweep, {"sweeps"}, policy},
      {!walk, {"flips"}, policy},
      {!sweep && !walk, {"unit_runs", "perturbation"}, policy},
      {sweep, {"k", "unit_labels"}, policy},
      {sweep || walk,
       {"min_k", "exactly", "label", "states", "width", "layers", "continuations", "unit_starts",
        "screen", "group", "label_k", "label_nodes", "label_budget", "reward_scale", "clip",
        "validation_states", "torch_threads"},
       policy},
      {walk && !settings.imitates(), {"k"}, balance},
      {!request.network.empty(), {"width", "layers", "continuations"}, "with --network"},
      {!has_graphs, {"holdout", "graph_share"}, "without --graphs"},
      // --nodes must still be raised for a k above it.
      {!random_graphs && settings.k <= Settings().nodes.low, {"nodes"}, own_only},
      {!random_graphs && settings.label_nodes == 0, {"family", "p", "degree", "weights"}, own_only},
      {!UsesOption(distribution, "weights"), {"weights"}, with("problem", settings.problem)},
      {!UsesOption(distribution, "family"),
       {"family", "p", "degree"},
       with("problem", settings.problem)},
      {!UsesOption(distribution, "p"), {"p"}, family},
      {!UsesOption(distribution, "degree"), {"degree"}, family},
      {!normalizes, {"mu"}, balance},
      {normalizes || !settings.imitates(), {"il_weight"}, balance},
      {normalizes || !settings.reinforces(), {"rl_weight"}, balance},
      {!settings.imitates(),
       {"label", "unit_labels", "label_k", "label_nodes", "label_budget"},
       balance},
      {!settings.reinforces(), {"reward_scale", "clip", "perturbation"}, balance},
      {settings.lag == 0, {"clip"}, "with --lag=0"}};
  for (const auto& [unused, flags, when] : rules) {
    for (const std::string& flag : flags) {
      if (unused && request.typed.contains(flag))
        return Invalid("--", flag, " has no effect ", when);
    }
  }
  return absl::OkStatus();
}

SettingsText SavedForm(const Settings& settings, const Request& request,
                       const std::string& graphs_hash,
                       const std::optional<v1::Checkpoint>& checkpoint) {
  SettingsText text = ToText(settings);
  text["graphs"] = graphs_hash;
  if (!request.network.empty()) text["network"] = request.network;
  text["init_model"] = request.init_model ? ContentHash(EncodeModel(*request.init_model))
                       : checkpoint       ? SettingsOf(*checkpoint)["init_model"]
                                          : "";
  return text;
}

absl::Status CheckSameRun(const SettingsText& saved_form, const v1::Checkpoint& checkpoint) {
  SettingsText saved = SettingsWithDefaults(checkpoint);
  if (const std::string& had = saved["network"]; had.empty() == saved_form.contains("network")) {
    return absl::FailedPreconditionError(
        had.empty() ? "its run has no --network; give another --run_dir"
                    : absl::StrCat("its run trains the module ", had,
                                   ", and holds no code: give that as --network again"));
  }
  std::vector<std::string> differences;
  for (const auto& [name, value] : saved_form) {
    if (saved[name] == value) continue;
    differences.push_back(name == "graphs" || name == "init_model"
                              ? absl::StrCat("--", name, " had other contents")
                              : absl::StrCat("--", name, " was ", saved[name], ", not ", value));
  }
  if (differences.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("it holds a run with other settings: ", absl::StrJoin(differences, "; "),
                   ". Give --run_dir alone to resume it, or another --run_dir"));
}

}  // namespace kstep
