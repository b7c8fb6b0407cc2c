#include "cli/policies.h"

#include "absl/flags/reflection.h"
#include "cli/flags.h"
#include "common/base/status.h"
#include "common/wire/model_file.h"
#include "models/built_in.h"

namespace kstep {

absl::StatusOr<Policies> Policies::FromFlag() {
  Policies policies;
  if (FlagWasGiven("model")) {
    const std::string path = absl::GetFlag(FLAGS_model);
    if (path.empty()) return Invalid("--model is empty");
    KSTEP_ASSIGN_OR_RETURN(policies.given_, ReadModel(path));
    KSTEP_ASSIGN_OR_RETURN(policies.by_name_[path],
                           At(path, LookaheadPolicy::FromModel(*policies.given_)));
    return policies;
  }
  for (const char* name : {kTaskModel, kGeneralModel}) {
    KSTEP_ASSIGN_OR_RETURN(const Model model, BuiltInModel(name));
    KSTEP_ASSIGN_OR_RETURN(policies.by_name_[name], LookaheadPolicy::FromModel(model));
  }
  return policies;
}

absl::StatusOr<const LookaheadPolicy*> Policies::For(const Graph& graph, int k,
                                                     bool exactly) const {
  const LookaheadPolicy& policy =
      (given_ ? by_name_.begin() : by_name_.find(std::string(LookaheadModelFor(graph))))->second;
  KSTEP_RETURN_IF_ERROR(policy.CheckTask(k, exactly));
  return &policy;
}

absl::Status Policies::AdoptSettings(const std::vector<std::string>& flags) const {
  for (const std::string& name : flags) {
    if (!given_ || !given_->settings.contains(name) || FlagWasGiven(name)) continue;
    if (std::string error;
        !absl::FindCommandLineFlag(name)->ParseFrom(given_->settings.at(name), &error)) {
      return Invalid("--model: ", error);
    }
  }
  return absl::OkStatus();
}

}  // namespace kstep
