#include "learner/cluster/gradient_worker.h"

#include "common/base/status.h"
#include "common/monitor/metrics.h"
#include "common/rpc/lease_loop.h"

namespace kstep {
namespace {

absl::Status Work(const Task& task, int threads, Link& link, WorkerStats& stats) {
  KSTEP_ASSIGN_OR_RETURN(const std::string probe, task.GradientProbe());
  const auto compute = [&](const v1::Lease& lease, std::span<const float> weights) -> absl::Status {
    const WorkerStats::Timer timer(stats);
    v1::WorkerMessage message;
    v1::GradientDelivery& delivery = *message.mutable_gradient();
    KSTEP_ASSIGN_OR_RETURN(*delivery.mutable_gradient(),
                           task.Differentiate(lease.shard(), weights));
    delivery.set_seconds(timer.CountUnit());
    *delivery.mutable_ticket() = lease.ticket();
    KSTEP_RETURN_IF_ERROR(CheckSize(message));
    link.Write(message);
    return absl::OkStatus();
  };
  return TakeLeases(link, {probe, threads, task.parameters()}, stats, compute);
}

}  // namespace

absl::Status RunGradientWorker(const std::string& learner, int threads, const TaskMaker& make_task,
                               const std::stop_token& stop) {
  KSTEP_ASSIGN_OR_RETURN(const Address address, At("--join", ParseAddress(learner)));
  KSTEP_ASSIGN_OR_RETURN(const Security security, SecurityFromFlags());
  KSTEP_ASSIGN_OR_RETURN(const LinkOptions options, LinkOptionsFromFlags(security, address));
  WorkerStats stats;
  KSTEP_ASSIGN_OR_RETURN(const auto metrics, ServeMetricsFromFlags([&] {
                           return WorkerMetrics("gradient_worker", stats);
                         }));
  return StayJoined(
      options, v1::Hello::GRADIENT_WORKER, stats, stop, [&](Link& link) -> absl::Status {
        KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Task> task, make_task(link.welcome().job()));
        return Work(*task, threads, link, stats);
      });
}

}  // namespace kstep
