#include "learner/cluster/cluster.h"

#include <random>
#include <thread>

#include "absl/flags/flag.h"
#include "common/base/status.h"
#include "common/monitor/metrics.h"
#include "learner/cluster/children.h"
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
      metric("actors", "Actors joined", stats.actors),
      metric("oracles", "Oracles joined", stats.oracles),
      metric("updates_total", "Updates whose units have all come", stats.updates),
      metric("units_total", "Work units assembled", stats.units),
      metric("repeated_leases_total", "Leases of lost or late units", stats.repeated_leases),
      metric("rollout_wait_seconds_total", "Time waited for actors", stats.rollout_wait_seconds),
      metric("label_wait_seconds_total", "Time waited for oracles", stats.label_wait_seconds),
      metric("actor_seconds_total", "Time that all actors computed for", stats.actor_seconds),
      metric("oracle_seconds_total", "Time that all oracles computed for", stats.oracle_seconds),
  };
}

class GrpcCluster final : public Cluster {
 public:
  GrpcCluster(ClusterOptions options, const Task& task, int units_per_update, int lag)
      : options_(std::move(options)),
        max_units_(int64_t{units_per_update} * (lag + 1)),
        exchange_(units_per_update, Clock::now),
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
    if (reception_.task.NeedsLabels(0)) KSTEP_RETURN_IF_ERROR(StartOracleOnce());
    for (int i = 1; i <= options_.actors; ++i) {
      KSTEP_RETURN_IF_ERROR(children_.Start(absl::StrCat("actor ", i), Worker("actor", false)));
    }
    reception_.welcome.set_start(DrawStartId());
    *reception_.welcome.mutable_job() = job;
    KSTEP_CHECK(graphs.size() == job.graphs_size());
    for (size_t i = 0; i < graphs.size(); ++i) {
      reception_.graphs[job.graphs(i)] = graphs[i];
    }
    if (!options_.allow_mixed) {
      reception_.actor_probe = reception_.task.Probe();
      reception_.oracle_probe = ScreenProbe();
    }
    reception_.child_presence = [this](int pid, bool there) { children_.SetPresent(pid, there); };
    service_->Serve(reception_);
    return absl::OkStatus();
  }

  void Open(int64_t update, SharedWeights weights) override {
    KSTEP_CHECK(weights->size() == reception_.task.parameters());
    const bool needs_labels = reception_.task.NeedsLabels(update);
    if (const absl::Status status = needs_labels ? StartOracleOnce() : absl::OkStatus();
        !status.ok()) {
      exchange_.Abort(status);
    }
    exchange_.Open(update, std::move(weights), needs_labels);
  }

  absl::StatusOr<std::vector<Unit>> Collect(int64_t update, std::stop_token stop) override {
    NoteIdleActors();
    for (Clock::time_point remind = Clock::now() + kFirstReminder;;) {
      KSTEP_ASSIGN_OR_RETURN(std::vector<Unit> units, exchange_.Await(update, kTick, stop));
      if (!units.empty()) return units;
      children_.RestartHung();
      if (Clock::now() >= remind && SayWhoIsMissing(update))
        remind = Clock::now() + kReminderPeriod;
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

  ClusterStats stats() const override { return exchange_.stats(); }

 private:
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

  absl::Status StartOracleOnce() {
    if (options_.actors == 0 || std::exchange(has_oracle_, true)) return absl::OkStatus();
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

  bool SayWhoIsMissing(int64_t update) const {
    const ClusterStats now = stats();
    const bool lacks_oracle = now.oracles == 0 && reception_.task.NeedsLabels(update);
    if (now.actors > 0 && !lacks_oracle) return false;
    const char* const who = !lacks_oracle    ? "an actor"
                            : now.actors > 0 ? "an oracle"
                                             : "an actor and an oracle";
    spdlog::info("waiting for {} to join at {}", who, service_->address().ToString());
    return true;
  }

  void NoteIdleActors() {
    const int actors = stats().actors;
    if (actors <= max_units_ || std::exchange(noted_idle_actors_, true)) return;
    spdlog::warn(
        "there are more actors than the {} work units that can be in flight, so some are idle; "
        "more --units or more --lag would use them",
        max_units_);
  }

  ClusterOptions options_;
  const int64_t max_units_;
  std::string own_token_;
  bool has_oracle_ = false;
  bool noted_idle_actors_ = false;
  Exchange exchange_;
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

absl::StatusOr<std::unique_ptr<Cluster>> Cluster::Start(const ClusterOptions& options,
                                                        const Task& task, const v1::Job& job,
                                                        const std::vector<std::string>& graphs,
                                                        int units_per_update, int lag) {
  auto cluster = std::make_unique<GrpcCluster>(options, task, units_per_update, lag);
  KSTEP_RETURN_IF_ERROR(cluster->Start(job, graphs));
  return cluster;
}

}  // namespace kstep
