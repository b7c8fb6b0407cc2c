#include "absl/flags/flag.h"
#include "common/base/status.h"
#include "common/monitor/metrics.h"
#include "common/process/child.h"
#include "common/process/command_line.h"
#include "common/process/signals.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "oracle_service/query_service.h"
#include "oracle_service/screening.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, listen, "",
          "Where to serve, as HOST:PORT. By default 127.0.0.1:7071, or a free loopback port with "
          "--learner");
ABSL_FLAG(bool, open_queries, false,
          "Answer queries from anyone, with no token. Work for a learner still needs it");
ABSL_FLAG(int, screen_threads, 0,
          "Work units to label at once for the learner. 0 means one for each core");

namespace kstep {
namespace {

constexpr int kDefaultPort = 7071;
constexpr double kLeastBuffer = 128 << 20;
constexpr std::chrono::milliseconds kShutdownGrace(500);

absl::StatusOr<ServerOptions> ServerOptionsFromFlags() {
  ServerOptions options = {.listen = {"127.0.0.1", LearnerIsGiven() ? 0 : kDefaultPort},
                           .open = absl::GetFlag(FLAGS_open_queries) && !LearnerIsGiven(),
                           .keeps_connections = !LearnerIsGiven()};
  if (const std::string listen = absl::GetFlag(FLAGS_listen); !listen.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.listen, At("--listen", ParseAddress(listen)));
  }
  KSTEP_ASSIGN_OR_RETURN(options.security, SecurityFromFlags());
  return options;
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_RETURN_IF_ERROR(RefuseArguments(arguments));
  KSTEP_ASSIGN_OR_RETURN(ServerOptions options, ServerOptionsFromFlags());
  KSTEP_ASSIGN_OR_RETURN(QueryOptions query_options, QueryOptionsFromFlags());
  if (!absl::GetFlag(FLAGS_open_queries)) query_options.token = options.security.token;
  Calls calls(query_options);
  OracleService oracle(calls);
  SolverService solver(calls);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::vector services = {NamedService::Of<v1::Oracle>(oracle),
                          NamedService::Of<v1::Solver>(solver)};
  WorkerStats stats;
  std::optional<ScreeningService> screening;
  if (LearnerIsGiven()) {
    KSTEP_ASSIGN_OR_RETURN(const int threads,
                           ChooseThreads(absl::GetFlag(FLAGS_screen_threads), "screen_threads"));
    KSTEP_ASSIGN_OR_RETURN(const LinkOptions link, LinkOptionsFromFlags(options.security));
    options.security = link.security;
    services.push_back(NamedService::Of<v1::Screening>(screening.emplace(link, threads, stats)));
  } else {
    KSTEP_RETURN_IF_ERROR(RefuseUnused({"screen_threads", "learner_timeout"}, "without --learner"));
    options.buffer_limit = std::max(query_options.memory, kLeastBuffer);
  }
  const StopSignal signal;
  KSTEP_ASSIGN_OR_RETURN(const auto metrics,
                         ServeMetricsFromFlags([&] { return WorkerMetrics("oracle", stats); }));
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(options, services));
  spdlog::log(IsChild() ? spdlog::level::debug : spdlog::level::info, "listening on {}",
              server->address().ToString());
  absl::Status end;
  if (screening) {
    end = screening->WorkForLearner(server->address(), signal.token());
  } else {
    WaitForStop(signal.token());
  }
  server->ReportShutdown();
  calls.Drain();
  server->Shutdown(kShutdownGrace);
  return end;
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  const kstep::Usage usage = {
      .synopsis = "oracle_service [--listen=HOST:PORT] [--learner=HOST:PORT] [FLAGS]",
      .about =
          "Finds the best sets of k flips by exact search, and solves problems, for any gRPC "
          "client.\n"
          "Given a learner, it also labels the states that actors send, and ends when training "
          "does.",
      .groups = {{"Serving", {"listen", "open_queries", "screen_threads"}},
                 kstep::QueryFlags(),
                 kstep::LinkFlags(),
                 kstep::SecurityFlags(),
                 kstep::MetricsFlags()},
      .example = "oracle_service --listen=0.0.0.0:7071 --learner=node1:7070 --token_file=token"};
  return kstep::RunProgram(argc, argv, usage, kstep::Run);
}
