// Our own network with its gradients taken on a GPU.
#pragma once

#include <memory>

#include "common/policy/network.h"
#include "common/settings/settings.h"

namespace kstep {

// By LibTorch if the learner is linked with it, and otherwise by our PyTorch module. Scores stay on
// Highway, as the actors' are.
absl::StatusOr<std::shared_ptr<const Network>> OpenOursOnGpu(const Settings& settings);

}  // namespace kstep
