// What an actor and a gradient worker do once they have joined: take leases, and compute them.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "common/rpc/link.h"

namespace kstep {

struct Offer {
  std::string probe;
  int threads;
  size_t parameters;  // How many weights a lease must bring.
};

// Sends its own results. Many threads call it at once. An error gives the lease back.
using ComputeLease = std::function<absl::Status(const v1::Lease&, std::span<const float> weights)>;

// Says that the worker is ready, and returns when the stay is over.
absl::Status TakeLeases(Link& link, const Offer& offer, WorkerStats& stats,
                        const ComputeLease& compute);

void GiveBack(Link& link, WorkerStats& stats, const v1::Failure& failure);

}  // namespace kstep
