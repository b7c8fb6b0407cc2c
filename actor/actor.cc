#include "actor/actor.h"

#include <map>
#include <thread>

#include "absl/strings/match.h"
#include "actor/oracles.h"
#include "common/base/status.h"
#include "common/process/queue.h"
#include "common/wire/graph_hash.h"
#include "common/work/task.h"

namespace kstep {
namespace {

using SharedWeights = std::shared_ptr<const google::protobuf::RepeatedField<float>>;

// Far more than a learner leases to one actor.
constexpr size_t kMaxQueuedLeases = 1 << 14;

struct Assignment {
  v1::Lease lease;
  SharedWeights weights;
};

// The work of one stay, once the task is known.
class Shift {
 public:
  Shift(const ActorOptions& options, const Task& task, Link& link, WorkerStats& stats)
      : options_(options),
        task_(task),
        link_(link),
        stats_(stats),
        oracles_(options.link.security, [this](const v1::Failure& failure) { GiveBack(failure); }) {
    for (int i = 0; i < options.threads; ++i) {
      threads_.emplace_back([this] {
        while (const std::optional<Assignment> assignment = queue_.Pop()) Compute(*assignment);
      });
    }
  }

  ~Shift() { queue_.Close(); }

  // Returns when the stay is over.
  absl::Status TakeLeases() {
    std::map<int64_t, SharedWeights> weights;
    for (v1::LearnerMessage message; link_.Read(message);) {
      v1::Lease& lease = *message.mutable_lease();
      weights.erase(weights.begin(), weights.lower_bound(lease.oldest_update()));
      SharedWeights& kept = weights[lease.update()];
      if (kept == nullptr) {
        kept = std::make_shared<SharedWeights::element_type>(std::move(*lease.mutable_weights()));
      }
      if (kept->size() != task_.parameters()) {
        return Invalid("the learner sent ", kept->size(), " weights for a policy that has ",
                       task_.parameters());
      }
      queue_.Push({std::move(lease), kept});
    }
    return absl::OkStatus();
  }

 private:
  void Compute(const Assignment& assignment) {
    const absl::Status status = ActAndSend(assignment.lease, *assignment.weights);
    if (status.ok()) return;
    v1::Failure failure;
    *failure.mutable_ticket() = assignment.lease.ticket();
    failure.set_error(std::string(status.message()));
    failure.set_in_computation(true);
    GiveBack(failure);
  }

  absl::Status ActAndSend(const v1::Lease& lease, const SharedWeights::element_type& weights) {
    const WorkerStats::Timer timer(stats_);
    const UnitId unit = {lease.update(), static_cast<int>(lease.index())};
    KSTEP_ASSIGN_OR_RETURN(ActorOutput output,
                           task_.Act(unit, std::span(weights.data(), weights.size())));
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

  void GiveBack(const v1::Failure& failure) {
    ++stats_.failures;
    v1::WorkerMessage message;
    *message.mutable_failure() = failure;
    link_.Write(message);
  }

  const ActorOptions& options_;
  const Task& task_;
  Link& link_;
  WorkerStats& stats_;
  Queue<Assignment> queue_{kMaxQueuedLeases};
  Oracles oracles_;
  std::vector<std::jthread> threads_;  // Last, since they use the others.
};

// Returns null if the stay ends first.
absl::StatusOr<std::unique_ptr<Task>> FetchTask(Link& link) {
  const v1::Job& job = link.welcome().job();
  std::vector<Problem> graphs;
  for (const std::string& hash : job.graphs()) {
    v1::WorkerMessage request;
    request.set_fetch_graph(hash);
    v1::LearnerMessage answer;
    if (!link.Write(request) || !link.Read(answer)) return nullptr;
    if (ContentHash(answer.graph()) != hash) return Invalid("graph ", hash, " came damaged");
    KSTEP_ASSIGN_OR_RETURN(graphs.emplace_back(), At("graph " + hash, DecodeGraph(answer.graph())));
  }
  return At("the learner's job", MakeTask(job, std::move(graphs)));
}

}  // namespace

absl::Status RunActor(const ActorOptions& options, WorkerStats& stats,
                      const std::stop_token& stop) {
  return StayJoined(options.link, v1::Hello::ACTOR, stats, stop, [&](Link& link) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Task> task, FetchTask(link));
    if (task == nullptr) return absl::OkStatus();
    v1::WorkerMessage message;
    message.mutable_ready()->set_probe(task->Probe());
    message.mutable_ready()->set_threads(options.threads);
    link.Write(message);
    return Shift(options, *task, link, stats).TakeLeases();
  });
}

}  // namespace kstep
