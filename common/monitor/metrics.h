// Serving a program's figures to Prometheus.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "common/process/command_line.h"

namespace httplib {
class Server;
}

namespace kstep {

struct WorkerStats;

// Served as kstep_NAME. A name that ends in _total is a counter, and any other is a gauge.
struct Metric {
  std::string name;
  std::string help;
  double value = 0;
};

// Called for each scrape, on the server's own threads.
using MetricSource = std::function<std::vector<Metric>()>;

// Serves /metrics until it is destroyed, which waits for the scrapes in hand.
class MetricsServer {
 public:
  // `address` is HOST:PORT. A `token` must come as the password of HTTP basic authentication, with
  // any user name. Only a loopback address can do without one.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const std::string& address,
                                                              const std::string& token,
                                                              MetricSource source);
  ~MetricsServer();

  int port() const { return port_; }

 private:
  MetricsServer(std::unique_ptr<httplib::Server> http, int port);

  std::unique_ptr<httplib::Server> http_;
  int port_;
  std::thread thread_;
};

FlagGroup MetricsFlags();

// Null without --metrics_listen.
absl::StatusOr<std::unique_ptr<MetricsServer>> ServeMetricsFromFlags(MetricSource source);

// An actor's or an oracle's figures, with names that start with `program`.
std::vector<Metric> WorkerMetrics(const std::string& program, const WorkerStats& stats);

}  // namespace kstep
