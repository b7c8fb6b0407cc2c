// The kstep.v1.Oracle service: exact labels for any gRPC client.
#pragma once

#include <atomic>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "common/process/command_line.h"
#include "kstep/v1/oracle.grpc.pb.h"
#include "oracle_service/answerer.h"

namespace kstep {

struct QueryOptions {
  int threads = 1;
  int max_calls = 256;
  absl::Duration time_limit = absl::Minutes(1);
  std::string token;  // If empty, anyone may ask.
};

FlagGroup QueryFlags();

// Leaves the token empty.
absl::StatusOr<QueryOptions> QueryOptionsFromFlags();

// The unary methods read their own requests, so that a call that is refused is never parsed.
class QueryService final : public v1::Oracle::StreamedUnaryService {
 public:
  explicit QueryService(const QueryOptions& options);

  // Refuses further requests, and blocks until those in hand are answered.
  void Drain();

  grpc::Status StreamedLabel(
      grpc::ServerContext* context,
      grpc::ServerUnaryStreamer<v1::LabelRequest, v1::LabelResponse>* stream) override;
  grpc::Status StreamedLabelPacked(
      grpc::ServerContext* context,
      grpc::ServerUnaryStreamer<v1::PackedRequest, v1::PackedResponse>* stream) override;
  grpc::Status LabelStream(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::LabelResponse, v1::LabelRequest>* stream) override;

 private:
  class Call;
  class Pipeline;

  template <typename Request, typename Response>
  grpc::Status Unary(grpc::ServerContext& context,
                     grpc::ServerUnaryStreamer<Request, Response>& stream);

  // Adds `change` to one of the counts below, and returns the sum.
  int Count(int& count, int change);

  const QueryOptions options_;
  Answerer answerer_;

  absl::Mutex mutex_;
  int calls_ ABSL_GUARDED_BY(mutex_) = 0;
  int searching_ ABSL_GUARDED_BY(mutex_) = 0;  // Requests that have no response yet.
  int unsent_ ABSL_GUARDED_BY(mutex_) = 0;     // Those, and responses still on their way out.
  std::atomic<bool> draining_ = false;
};

}  // namespace kstep
