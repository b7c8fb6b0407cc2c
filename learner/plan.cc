#include "learner/plan.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/wire/graph_hash.h"
#include "common/wire/model_file.h"

namespace kstep {
namespace {

SettingsText SettingsOf(const v1::Checkpoint& checkpoint) {
  SettingsText text;
  for (const v1::Setting& setting : checkpoint.settings()) text[setting.name()] = setting.value();
  return text;
}

}  // namespace

absl::StatusOr<Settings> ChooseSettings(const Request& request,
                                        const std::optional<v1::Checkpoint>& checkpoint) {
  SettingsText text = request.chosen;
  if (checkpoint) {
    SettingsText saved = SettingsOf(*checkpoint);
    for (const std::string& name : checkpoint->chosen()) saved.erase(name);
    text.merge(saved);
  }
  if (request.init_model) {
    text.emplace("policy", absl::UnparseFlag(request.init_model->policy));
    for (const char* name : {"width", "layers", "k", "exactly"}) {
      const auto setting = request.init_model->settings.find(name);
      if (setting != request.init_model->settings.end()) text.insert(*setting);
    }
  }
  KSTEP_ASSIGN_OR_RETURN(Settings settings, FromText(text));
  if (request.updates && !text.contains("schedule_updates")) {
    settings.schedule_updates = std::max(settings.schedule_updates, *request.updates);
  }
  if (request.target_accuracy && settings.policy != PolicyKind::kLookahead) {
    return Invalid("--stop_at_accuracy is only for --policy=lookahead");
  }
  return settings;
}

SettingsText SavedForm(const Settings& settings, const Request& request,
                       const std::string& graphs_hash) {
  SettingsText text = ToText(settings);
  text["graphs"] = graphs_hash;
  text["init_model"] = request.init_model ? ContentHash(EncodeModel(*request.init_model)) : "";
  return text;
}

absl::Status CheckSameRun(const SettingsText& saved_form, const v1::Checkpoint& checkpoint) {
  // A setting that is newer than the checkpoint had its default there.
  SettingsText saved = SettingsOf(checkpoint);
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, FromText(saved));
  saved.merge(ToText(settings));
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
                   ". Give the same settings, or another --run_dir"));
}

}  // namespace kstep
