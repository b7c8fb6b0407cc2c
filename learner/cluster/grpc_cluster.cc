#include "learner/cluster/grpc_cluster.h"

#include <random>
#include <thread>

#include "absl/flags/flag.h"
#include "common/base/cores.h"
#include "common/base/status.h"
#include "common/monitor/metrics.h"
#include "learner/cluster/children.h"
#include "learner/cluster/gradient_threads.h"
#include "learner/cluster/service.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(int, actors, 2,
          "Actors to start on this machine, with an oracle. 0 waits for workers started by hand");
ABSL_FLAG(std::string, listen, "",
          "Where workers find the learner, as HOST:PORT. By default a free loopback port, or "
          "127.0.0.1:7070 with --actors=0");
ABSL_FLAG(bool, allow_mixed, false,
          "Accept workers whose build or processor computes other results. The run can then not "
          "be repeated exactly");

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMaxChildActors = 1024;
constexpr int kDefaultPort = 7070;
// How often a waiting learner looks for late leases and hung children.
constexpr std::chrono::milliseconds kTick(25);
constexpr std::chrono::seconds kFirstReminder(1);
constexpr std::chrono::seconds kReminderPeriod(30);
// Several times a worker's longest pause between attempts to join.
constexpr std::chrono::seconds kLinger(1);

uint64_t DrawStartId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

std::vector<Metric> MetricsOf(const ClusterStats& stats) {
  const auto metric = [](const std::string& name, const char* help, double value) {
    return Metric{"learner_" + name, help, value};
  };
  return {
      metric("actors", "Actors joined", stats.actors.joined),
      metric("oracles", "Oracles joined", stats.oracles.joined),
      metric("gradient_workers", "Gradient workers joined", stats.gradients.joined),
      metric("updates_total", "Updates whose gradients have been summed", stats.updates),
      metric("units_total", "Work units assembled", stats.units),
      metric("repeated_leases_total", "Leases of lost or late work", stats.repeated_leases),
      metric("rollout_wait_seconds_total", "Time waited for actors", stats.actors.wait_seconds),
      metric("label_wait_seconds_total", "Time waited for oracles", stats.oracles.wait_seconds),
      metric("actor_seconds_total", "Time that all actors computed for", stats.actors.seconds),
      metric("oracle_seconds_total", "Time that all oracles computed for", stats.oracles.seconds),
      metric("gradient_seconds_total", "Time that all gradients took", stats.gradients.seconds),
  };
}

class GrpcCluster final : public Cluster {
 public:
  GrpcCluster(ClusterOptions options, const Task& task, const BatchShape& shape)
      : options_(std::move(options)),
        exchange_(shape, Clock::now),
        threads_(task, exchange_, std::min(options_.threads, shape.shards())),
        children_([this] { return exchange_.stats().units; },
                  [this](const absl::Status& error) { exchange_.Abort(error); }),
        reception_{.task = task, .exchange = exchange_} {
    if (options_.actors > 0 && options_.security.token.empty()) own_token_ = RandomToken();
  }

  ~GrpcCluster() override { children_.EndAll(); }

  absl::Status Start(const v1::Job& job, const std::vector<std::string>& graphs) {
    KSTEP_RETURN_IF_ERROR(Listen());
    KSTEP_ASSIGN_OR_RETURN(metrics_, ServeMetricsFromFlags([this] { return AllMetrics(); }));
    // The children load while the rest is made ready.
    if (reception_.task.NeedsLabels() && options_.actors > 0) KSTEP_RETURN_IF_ERROR(StartOracle());
    ChildCommand actor = Worker("actor", false);
    std::ranges::copy(options_.for_actors.arguments, std::back_inserter(actor.arguments));
    actor.environment.merge(options_.for_actors.environment);
    for (int i = 1; i <= options_.actors; ++i) {
      KSTEP_RETURN_IF_ERROR(children_.Start(absl::StrCat("actor ", i), actor));
    }
    reception_.welcome.set_start(DrawStartId());
    *reception_.welcome.mutable_job() = job;
    KSTEP_CHECK(graphs.size() == job.graphs_size());
    for (size_t i = 0; i < graphs.size(); ++i) {
      reception_.graphs[job.graphs(i)] = graphs[i];
    }
    reception_.probe = std::bind_front(&GrpcCluster::Probe, this);
    reception_.child_presence = [this](int pid, bool there) { children_.SetPresent(pid, there); };
    service_->Serve(reception_);
    return absl::OkStatus();
  }

  void Open(int64_t update, SharedWeights weights) override {
    exchange_.Open(update, std::move(weights));
  }

  absl::StatusOr<Losses> Differentiate(SharedWeights weights, std::stop_token stop) override {
    exchange_.Differentiate(std::move(weights));
    for (Clock::time_point remind = Clock::now() + kFirstReminder;;) {
      KSTEP_ASSIGN_OR_RETURN(std::optional<Losses> losses, exchange_.Await(kTick, stop));
      if (losses) return *std::move(losses);
      children_.RestartHung();
      if (Clock::now() >= remind && SayWhoIsMissing()) remind = Clock::now() + kReminderPeriod;
    }
  }

  void Finish() override {
    children_.EndAll();
    service_->Dismiss(absl::OkStatus());
    if (options_.listen && own_token_.empty()) std::this_thread::sleep_for(kLinger);
  }

  void Publish(const std::string& name, const std::string& help, double value) override {
    const std::lock_guard lock(mutex_);
    published_[name] = {"learner_" + name, help, value};
  }

  ClusterStats stats() const override {
    ClusterStats stats = exchange_.stats();
    if (stats.actors.joined <= options_.actors && stats.gradients.joined == 0)
      stats.shared_cores = cores_;
    return stats;
  }

 private:
  // Each is computed when the first worker of its role joins. Only the service's thread calls it.
  absl::StatusOr<std::string> Probe(v1::Hello::Role role) {
    std::string& probe = probes_[role];
    if (!probe.empty() || options_.allow_mixed) return probe;
    const Task& task = reception_.task;
    const absl::StatusOr<std::string> computed = role == v1::Hello::ORACLE  ? ScreenProbe()
                                                 : role == v1::Hello::ACTOR ? task.ActorProbe()
                                                                            : task.GradientProbe();
    if (computed.ok()) return probe = *computed;
    exchange_.Abort(computed.status());
    return computed;
  }

  absl::Status Listen() {
    const Address address = options_.listen.value_or(Address{"127.0.0.1", 0});
    Security security = options_.security;
    // Elsewhere a token that nobody knows would shut out the very workers that are expected.
    if (!own_token_.empty() && Resolve(address).value_or(address).IsLoopback()) {
      security.token = own_token_;
    }
    KSTEP_ASSIGN_OR_RETURN(service_, LearnerService::Listen(address, security));
    spdlog::log(options_.listen ? spdlog::level::info : spdlog::level::debug, "listening on {}",
                service_->address().ToString());
    return absl::OkStatus();
  }

  ChildCommand Worker(const std::string& program, bool listens) const {
    Address learner = service_->address();
    if (learner.IsWildcard()) learner.host = "127.0.0.1";
    const auto level = spdlog::level::to_string_view(spdlog::get_level());
    ChildCommand command = {SiblingProgram(program), TlsArguments(listens)};
    command.arguments.insert(command.arguments.end(),
                             {"--learner=" + learner.ToString(), "--learner_timeout=inf",
                              "--log_level=" + std::string(level.data(), level.size())});
    // Unlike a command line, the environment is hidden from other users.
    command.environment[kTokenVariable] = own_token_.empty() ? options_.security.token : own_token_;
    return command;
  }

  absl::Status StartOracle() {
    ChildCommand command = Worker("oracle_service", true);
    // Whoever can reach the learner can then reach its oracle.
    command.arguments.push_back("--listen=" + Address{service_->address().host, 0}.ToString());
    return children_.Start("the oracle", command);
  }

  std::vector<Metric> AllMetrics() {
    std::vector<Metric> metrics = MetricsOf(stats());
    const std::lock_guard lock(mutex_);
    for (const auto& [name, metric] : published_) metrics.push_back(metric);
    return metrics;
  }

  bool SayWhoIsMissing() const {
    const ClusterStats now = stats();
    const bool lacks_oracle = now.oracles.joined == 0 && reception_.task.NeedsLabels();
    if (now.actors.joined > 0 && !lacks_oracle) return false;
    const char* const who = !lacks_oracle           ? "an actor"
                            : now.actors.joined > 0 ? "an oracle"
                                                    : "an actor and an oracle";
    spdlog::info("waiting for {} to join at {}", who, service_->address().ToString());
    return true;
  }

  ClusterOptions options_;
  const int cores_ = AvailableCores();
  std::string own_token_;
  std::map<v1::Hello::Role, std::string> probes_;
  Exchange exchange_;
  GradientThreads threads_;
  Children children_;
  Reception reception_;
  std::mutex mutex_;
  std::map<std::string, Metric> published_ ABSL_GUARDED_BY(mutex_);
  // Last, since their threads use the others.
  std::unique_ptr<MetricsServer> metrics_;
  std::unique_ptr<LearnerService> service_;
};

}  // namespace

std::vector<FlagGroup> ClusterFlags() {
  return {{"Cluster", {"actors", "listen", "allow_mixed"}}, SecurityFlags(), MetricsFlags()};
}

absl::StatusOr<ClusterOptions> ClusterOptionsFromFlags() {
  ClusterOptions options = {.actors = absl::GetFlag(FLAGS_actors),
                            .allow_mixed = absl::GetFlag(FLAGS_allow_mixed)};
  if (options.actors < 0 || options.actors > kMaxChildActors) {
    return Invalid("--actors must be from 0 to ", kMaxChildActors);
  }
  if (const std::string listen = absl::GetFlag(FLAGS_listen); !listen.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.listen, At("--listen", ParseAddress(listen)));
  } else if (options.actors == 0) {
    options.listen = Address{"127.0.0.1", kDefaultPort};
  }
  KSTEP_ASSIGN_OR_RETURN(options.security, SecurityFromFlags());
  if (options.actors == 0) KSTEP_RETURN_IF_ERROR(FallBackOnUsersToken(options.security));
  const Security& security = options.security;
  if (options.actors > 0 && !security.certificate.empty() && security.authority.empty()) {
    return Invalid("with --tls_cert, the learner's own workers need --tls_ca (or use --actors=0)");
  }
  if (security.certificate.empty() && !security.authority.empty()) {
    return Invalid("--tls_ca alone does not protect the learner: give --tls_cert and --tls_key");
  }
  return options;
}

absl::StatusOr<std::unique_ptr<Cluster>> StartCluster(const ClusterOptions& options,
                                                      const Task& task, const BatchShape& shape,
                                                      const v1::Job& job,
                                                      const std::vector<std::string>& graphs) {
  auto cluster = std::make_unique<GrpcCluster>(options, task, shape);
  KSTEP_RETURN_IF_ERROR(cluster->Start(job, graphs));
  return cluster;
}

}  // namespace kstep
