// Computes the work units that a learner leases.
#pragma once

#include <optional>
#include <stop_token>

#include "absl/status/status.h"
#include "common/module/host.h"
#include "common/rpc/link.h"

namespace kstep {

struct ActorOptions {
  LinkOptions link;
  // Where to send states. Without it, each lease names an oracle.
  std::optional<Address> oracle;
  int threads = 1;
  std::shared_ptr<const ModuleHost> module;  // The user's, if there is one.
};

// Works until training is done or a stop is requested. See StayJoined for the errors.
absl::Status RunActor(const ActorOptions& options, WorkerStats& stats, const std::stop_token& stop);

}  // namespace kstep
