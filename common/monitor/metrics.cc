#include "common/monitor/metrics.h"

#include <utility>

#include "absl/flags/flag.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/rpc/address.h"
#include "common/rpc/security.h"
#include "common/rpc/worker_stats.h"
#include "httplib.h"
#include "prometheus/metric_family.h"
#include "prometheus/text_serializer.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, metrics_listen, "", "Serve Prometheus metrics at http://HOST:PORT/metrics");
// Not the cluster's token: scrapes are not encrypted, and whoever may watch need not be let in.
ABSL_FLAG(std::string, metrics_token_file, "",
          "A file with the password that scrapers must give, as HTTP basic authentication. Needed "
          "unless --metrics_listen is a loopback address");

namespace kstep {
namespace {

constexpr int kThreads = 2;

std::string Serialize(const std::vector<Metric>& metrics) {
  std::vector<prometheus::MetricFamily> families;
  for (const Metric& metric : metrics) {
    prometheus::ClientMetric sample;
    sample.counter.value = sample.gauge.value = metric.value;
    families.push_back({.name = "kstep_" + metric.name,
                        .help = metric.help,
                        .type = metric.name.ends_with("_total") ? prometheus::MetricType::Counter
                                                                : prometheus::MetricType::Gauge,
                        .metric = {sample}});
  }
  return prometheus::TextSerializer().Serialize(families);
}

bool HasPassword(const httplib::Request& request, const std::string& token) {
  const std::string header = request.get_header_value("Authorization");
  std::string pair;  // USER:PASSWORD
  return absl::Base64Unescape(absl::StripPrefix(header, "Basic "), &pair) &&
         SameSecret(pair.substr(pair.find(':') + 1), token);
}

// prometheus-cpp's own server gives its threads stacks too small for the thread-local storage of
// the libraries that LibTorch loads, and takes up to two seconds to stop.
std::unique_ptr<httplib::Server> MakeServer(const std::string& token, MetricSource source) {
  auto http = std::make_unique<httplib::Server>();
  http->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  http->set_keep_alive_max_count(1);
  http->set_keep_alive_timeout(1);
  // The default is SO_REUSEPORT, with which two programs would share a port.
  http->set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  // Before routing, so that no request's body is ever read.
  http->set_pre_routing_handler([token, source = std::move(source)](const httplib::Request& request,
                                                                    httplib::Response& response) {
    if (!token.empty() && !HasPassword(request, token)) {
      response.status = 401;
      response.set_header("WWW-Authenticate", "Basic realm=\"kstep\"");
    } else if (request.path != "/metrics") {
      response.status = 404;
    } else {
      response.status = 200;
      response.set_content(Serialize(source()), "text/plain; version=0.0.4; charset=utf-8");
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  return http;
}

}  // namespace

MetricsServer::MetricsServer(std::unique_ptr<httplib::Server> http, int port)
    : http_(std::move(http)), port_(port), thread_([this] { http_->listen_after_bind(); }) {
  // A stop is ignored until then.
  while (!http_->is_running()) std::this_thread::yield();
}

MetricsServer::~MetricsServer() {
  http_->stop();
  thread_.join();
}

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(const std::string& address,
                                                                    const std::string& token,
                                                                    MetricSource source) {
  KSTEP_ASSIGN_OR_RETURN(const Address parsed, ParseAddress(address));
  KSTEP_ASSIGN_OR_RETURN(const Address resolved, Resolve(parsed));
  if (token.empty() && !resolved.IsLoopback()) {
    return Invalid(address,
                   " can be reached from other machines, so it needs --metrics_token_file");
  }
  std::unique_ptr<httplib::Server> http = MakeServer(token, std::move(source));
  const int port = resolved.port == 0 ? http->bind_to_any_port(resolved.host)
                   : http->bind_to_port(resolved.host, resolved.port) ? resolved.port
                                                                      : -1;
  if (port < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": the port is in use, or not ours to take"));
  }
  spdlog::info("metrics at http://{}/metrics", Address{resolved.host, port}.ToString());
  return std::unique_ptr<MetricsServer>(new MetricsServer(std::move(http), port));
}

FlagGroup MetricsFlags() { return {"Monitoring", {"metrics_listen", "metrics_token_file"}}; }

absl::StatusOr<std::unique_ptr<MetricsServer>> ServeMetricsFromFlags(MetricSource source) {
  const std::string address = absl::GetFlag(FLAGS_metrics_listen);
  if (address.empty()) {
    KSTEP_RETURN_IF_ERROR(RefuseUnused({"metrics_token_file"}, "without --metrics_listen"));
    return nullptr;
  }
  std::string token;
  if (const std::string path = absl::GetFlag(FLAGS_metrics_token_file); !path.empty()) {
    KSTEP_ASSIGN_OR_RETURN(token, At("--metrics_token_file", ReadTokenFile(path)));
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
