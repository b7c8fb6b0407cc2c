#include "common/rpc/grpc_log.h"

#include "spdlog/spdlog.h"

#ifdef KSTEP_GRPC_USES_ABSEIL_LOG
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#else
#include "grpc/support/log.h"
#endif

namespace kstep {

void LogGrpcAsDebug() {
#ifdef KSTEP_GRPC_USES_ABSEIL_LOG
  struct Sink : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      spdlog::debug("gRPC: {}", entry.text_message());
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
#else
  gpr_set_log_function([](gpr_log_func_args* log) { spdlog::debug("gRPC: {}", log->message); });
#endif
}

}  // namespace kstep
