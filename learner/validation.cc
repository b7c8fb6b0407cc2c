#include "learner/validation.h"

#include "common/policy/highway_network.h"
#include "learner/lookahead_validation.h"
#include "learner/sweep_validation.h"
#include "learner/walk_validation.h"

namespace kstep {

std::unique_ptr<Validation> MakeValidation(const Settings& settings, ProblemSource problems,
                                           std::shared_ptr<const Network> network, int threads) {
  if (settings.policy == PolicyKind::kSweep)
    return MakeSweepValidation(settings, std::move(problems), threads);
  if (settings.policy == PolicyKind::kWalk)
    return MakeWalkValidation(settings, std::move(problems), threads);
  if (network == nullptr) network = std::make_shared<HighwayNetwork>(settings.shape());
  return MakeLookaheadValidation(settings, std::move(problems), std::move(network), threads);
}

}  // namespace kstep
