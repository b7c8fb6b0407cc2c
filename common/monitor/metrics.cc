#include "common/monitor/metrics.h"

#include <exception>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "common/base/file.h"
#include "common/base/status.h"
#include "common/rpc/address.h"
#include "common/rpc/security.h"
#include "common/rpc/worker_stats.h"
#include "prometheus/collectable.h"
#include "prometheus/exposer.h"
#include "prometheus/metric_family.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, metrics_listen, "", "Serve Prometheus metrics at http://HOST:PORT/metrics");
// Not the cluster's token: scrapes are not encrypted, and whoever may watch need not be let in.
ABSL_FLAG(std::string, metrics_token_file, "",
          "A file with the password that scrapers must give, as HTTP basic authentication. Needed "
          "unless --metrics_listen is a loopback address");

namespace kstep {
namespace {

class SourceCollectable : public prometheus::Collectable {
 public:
  explicit SourceCollectable(MetricSource source) : source_(std::move(source)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const Metric& metric : source_()) {
      prometheus::ClientMetric sample;
      sample.counter.value = sample.gauge.value = metric.value;
      families.push_back({.name = "kstep_" + metric.name,
                          .help = metric.help,
                          .type = metric.name.ends_with("_total") ? prometheus::MetricType::Counter
                                                                  : prometheus::MetricType::Gauge,
                          .metric = {sample}});
    }
    return families;
  }

 private:
  const MetricSource source_;
};

}  // namespace

MetricsServer::MetricsServer() = default;
MetricsServer::~MetricsServer() = default;

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(const std::string& address,
                                                                    const std::string& token,
                                                                    MetricSource source) {
  KSTEP_ASSIGN_OR_RETURN(const Address parsed, ParseAddress(address));
  KSTEP_ASSIGN_OR_RETURN(const Address resolved, Resolve(parsed));
  if (token.empty() && !resolved.IsLoopback()) {
    return Invalid(address,
                   " can be reached from other machines, so it needs --metrics_token_file");
  }
  std::unique_ptr<MetricsServer> server(new MetricsServer);
  try {
    server->exposer_ = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", resolved.ToString(), "num_threads", "2", "request_timeout_ms", "5000"});
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": the port is in use, or not ours to take"));
  }
  if (!token.empty()) {
    server->exposer_->RegisterAuth(
        [token](const std::string&, const std::string& given) { return SameSecret(given, token); },
        "kstep");
  }
  server->collectable_ = std::make_shared<SourceCollectable>(std::move(source));
  server->exposer_->RegisterCollectable(server->collectable_);
  spdlog::info("metrics at http://{}/metrics", Address{resolved.host, server->port()}.ToString());
  return server;
}

int MetricsServer::port() const { return exposer_->GetListeningPorts().front(); }

FlagGroup MetricsFlags() { return {"Monitoring", {"metrics_listen", "metrics_token_file"}}; }

absl::StatusOr<std::unique_ptr<MetricsServer>> ServeMetricsFromFlags(MetricSource source) {
  const std::string address = absl::GetFlag(FLAGS_metrics_listen);
  if (address.empty()) return nullptr;
  std::string token;
  if (const std::string path = absl::GetFlag(FLAGS_metrics_token_file); !path.empty()) {
    KSTEP_ASSIGN_OR_RETURN(token, At("--metrics_token_file", ReadFile(path, 4096)));
    absl::StripAsciiWhitespace(&token);
    if (token.empty()) return Invalid("--metrics_token_file: ", path, " is empty");
  }
  return At("--metrics_listen", MetricsServer::Start(address, token, std::move(source)));
}

std::vector<Metric> WorkerMetrics(const std::string& program, const WorkerStats& stats) {
  return {
      {program + "_joined", "1 while joined to a learner", static_cast<double>(stats.joined)},
      {program + "_units_total", "Work units computed", static_cast<double>(stats.units)},
      {program + "_failures_total", "Work units that failed", static_cast<double>(stats.failures)},
      {program + "_busy_seconds_total", "Time spent computing units, summed over threads",
       stats.busy_seconds},
  };
}

}  // namespace kstep
