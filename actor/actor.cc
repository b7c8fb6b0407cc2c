#include "actor/actor.h"

#include <functional>

#include "absl/strings/match.h"
#include "actor/oracles.h"
#include "common/base/status.h"
#include "common/rpc/lease_loop.h"
#include "common/wire/graph_hash.h"
#include "common/work/task.h"

namespace kstep {
namespace {

// The work of one stay, once the task is known.
class Shift {
 public:
  Shift(const ActorOptions& options, const Task& task, Link& link, WorkerStats& stats)
      : options_(options),
        task_(task),
        link_(link),
        stats_(stats),
        oracles_(options.link.security,
                 [this](const v1::Failure& failure) { GiveBack(link_, stats_, failure); }) {}

  // Returns when the stay is over.
  absl::Status Work() {
    KSTEP_ASSIGN_OR_RETURN(const std::string probe, task_.ActorProbe());
    return TakeLeases(link_, {probe, options_.threads, task_.parameters()}, stats_,
                      std::bind_front(&Shift::ActAndSend, this));
  }

 private:
  absl::Status ActAndSend(const v1::Lease& lease, std::span<const float> weights) {
    const WorkerStats::Timer timer(stats_);
    const UnitId unit = {lease.update(), static_cast<int>(lease.index())};
    KSTEP_ASSIGN_OR_RETURN(ActorOutput output, task_.Act(unit, weights));
    v1::WorkerMessage message;
    v1::RolloutsDelivery& delivery = *message.mutable_rollouts();
    delivery.set_seconds(timer.CountUnit());
    *delivery.mutable_ticket() = lease.ticket();
    *delivery.mutable_rollouts() = std::move(output.rollouts);
    KSTEP_RETURN_IF_ERROR(CheckSize(message));
    // The candidates go first, since they have the longer way.
    if (output.candidates) {
      v1::ScreenRequest request;
      *request.mutable_ticket() = lease.ticket();
      *request.mutable_candidates() = *std::move(output.candidates);
      KSTEP_RETURN_IF_ERROR(CheckSize(request));
      KSTEP_ASSIGN_OR_RETURN(const Address oracle, OracleFor(lease));
      oracles_.Screen(oracle, request);
    }
    link_.Write(message);
    return absl::OkStatus();
  }

  absl::StatusOr<Address> OracleFor(const v1::Lease& lease) const {
    if (options_.oracle) return *options_.oracle;
    const bool on_learners_host = absl::StartsWith(lease.oracle(), ":");
    KSTEP_ASSIGN_OR_RETURN(Address oracle,
                           ParseAddress((on_learners_host ? "host" : "") + lease.oracle()));
    if (on_learners_host) oracle.host = options_.link.learner.host;
    return oracle;
  }

  const ActorOptions& options_;
  const Task& task_;
  Link& link_;
  WorkerStats& stats_;
  Oracles oracles_;
};

// Returns null if the stay ends first.
absl::StatusOr<std::unique_ptr<Task>> FetchTask(const ActorOptions& options, Link& link) {
  const v1::Job& job = link.welcome().job();
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, At("the learner's job", SettingsOf(job)));
  KSTEP_ASSIGN_OR_RETURN(auto network,
                         OpenSameModule(options.module.get(), {job.network(), job.network_code()},
                                        options.threads, settings.torch_threads));
  std::vector<Problem> graphs;
  for (const std::string& hash : job.graphs()) {
    v1::WorkerMessage request;
    request.set_fetch_graph(hash);
    v1::LearnerMessage answer;
    if (!link.Write(request) || !link.Read(answer)) return nullptr;
    if (ContentHash(answer.graph()) != hash) return Invalid("graph ", hash, " came damaged");
    KSTEP_ASSIGN_OR_RETURN(graphs.emplace_back(), At("graph " + hash, DecodeGraph(answer.graph())));
  }
  return MakeTask(settings, std::move(graphs), std::move(network));
}

}  // namespace

absl::Status RunActor(const ActorOptions& options, WorkerStats& stats,
                      const std::stop_token& stop) {
  return StayJoined(options.link, v1::Hello::ACTOR, stats, stop, [&](Link& link) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Task> task, FetchTask(options, link));
    if (task == nullptr) return absl::OkStatus();
    return Shift(options, *task, link, stats).Work();
  });
}

}  // namespace kstep
