// Our lookahead network with its gradient taken by LibTorch, which can use a GPU. No Torch type
// shows here.
#pragma once

#include <memory>

#include "common/policy/network.h"
#include "common/policy/shape.h"

namespace kstep {

// `device` is Torch's name for it. Scores and initial weights are HighwayNetwork's, as the actors'
// are. An error if there is no such device.
absl::StatusOr<std::shared_ptr<const Network>> MakeTorchNetwork(Shape shape,
                                                                const std::string& device);

}  // namespace kstep
