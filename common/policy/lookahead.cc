#include "common/policy/lookahead.h"

#include "absl/strings/numbers.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/policy/highway_network.h"

namespace kstep {

absl::StatusOr<LookaheadPolicy> LookaheadPolicy::FromModel(const Model& model,
                                                           std::shared_ptr<const Network> network) {
  if (model.policy != PolicyKind::kLookahead) {
    return Invalid("this is a ", absl::UnparseFlag(model.policy), " model, not a lookahead model");
  }
  const auto setting = [&](const std::string& name) {
    return model.settings.contains(name) ? model.settings.at(name) : "";
  };
  LookaheadPolicy policy;
  policy.weights_ = model.Weights();
  if (network == nullptr && !model.Module().empty()) {
    return Invalid("it holds the weights of the module ", model.Module(),
                   ", and no code; give that module as `network`");
  }
  if (network != nullptr && !model.Module().empty() && model.Module() != network->info().name) {
    return Invalid("it holds the weights of the module ", model.Module(), ", not of ",
                   network->info().name);
  }
  if (network != nullptr && !network->info().layout.Fits(model.tensors)) {
    return Invalid("its tensors are not those of the `network`, ", network->info().name,
                   ": their names, shapes and order must all agree");
  }
  const std::optional<Shape> shape = ShapeOf(model.settings, policy.weights_.size());
  if (network == nullptr && shape) network = std::make_shared<HighwayNetwork>(*shape);
  if (network == nullptr || !network->info().layout.Fits(model.tensors) ||
      !absl::SimpleAtoi(setting("k"), &policy.k_) || policy.k_ < 1 ||
      !absl::SimpleAtob(setting("exactly"), &policy.exactly_)) {
    return Invalid("the model's tensors do not fit its settings");
  }
  policy.network_ = std::move(network);
  return policy;
}

absl::Status LookaheadPolicy::CheckTask(int k, bool exactly) const {
  // One flip is the same task under both rules.
  if (k >= 1 && k <= k_ && (exactly == exactly_ || k == 1)) return absl::OkStatus();
  return Invalid("the model was trained for k from 1 to ", k_, exactly_ ? " with" : " without",
                 " `exactly`, not for k = ", k, exactly ? " with" : " without",
                 " it; the learner can train one for that");
}

}  // namespace kstep
