#include "common/rpc/lease_loop.h"

#include <map>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "common/base/status.h"
#include "common/process/queue.h"

namespace kstep {
namespace {

using Weights = google::protobuf::RepeatedField<float>;

// Far more than a learner leases to one worker.
constexpr size_t kMaxQueuedLeases = 1 << 14;

struct Assignment {
  v1::Lease lease;
  std::shared_ptr<const Weights> weights;
};

void Compute(const Assignment& assignment, const ComputeLease& compute, Link& link,
             WorkerStats& stats) {
  const auto& [lease, weights] = assignment;
  const absl::Status status = compute(lease, std::span(weights->data(), weights->size()));
  if (status.ok()) return;
  v1::Failure failure;
  *failure.mutable_ticket() = lease.ticket();
  failure.set_error(std::string(status.message()));
  failure.set_in_computation(true);
  GiveBack(link, stats, failure);
}

}  // namespace

absl::Status TakeLeases(Link& link, const Offer& offer, WorkerStats& stats,
                        const ComputeLease& compute) {
  v1::WorkerMessage ready;
  ready.mutable_ready()->set_probe(offer.probe);
  ready.mutable_ready()->set_threads(offer.threads);
  link.Write(ready);

  Queue<Assignment> queue(kMaxQueuedLeases);
  std::vector<std::jthread> threads;
  const absl::Cleanup close = [&] { queue.Close(); };
  for (int i = 0; i < offer.threads; ++i) {
    threads.emplace_back([&] {
      while (const auto assignment = queue.Pop()) Compute(*assignment, compute, link, stats);
    });
  }
  std::map<int64_t, std::shared_ptr<const Weights>> weights;
  for (v1::LearnerMessage message; link.Read(message);) {
    v1::Lease& lease = *message.mutable_lease();
    weights.erase(weights.begin(), weights.lower_bound(lease.oldest_update()));
    std::shared_ptr<const Weights>& kept = weights[lease.update()];
    if (kept == nullptr) kept = std::make_shared<Weights>(std::move(*lease.mutable_weights()));
    if (kept->size() != offer.parameters) {
      return Invalid("the learner sent ", kept->size(), " weights for a policy that has ",
                     offer.parameters);
    }
    queue.Push({std::move(lease), kept});
  }
  return absl::OkStatus();
}

void GiveBack(Link& link, WorkerStats& stats, const v1::Failure& failure) {
  ++stats.failures;
  v1::WorkerMessage message;
  *message.mutable_failure() = failure;
  link.Write(message);
}

}  // namespace kstep
