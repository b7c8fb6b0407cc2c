// One call for labels or a solve, from its admission to its answer.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "google/protobuf/arena.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "oracle_service/answerer.h"
#include "oracle_service/memory_budget.h"

namespace kstep {

struct QueryOptions {
  int threads = 1;
  int max_calls = 256;
  double memory = 1 << 30;  // In bytes.
  absl::Duration time_limit = absl::Minutes(1);
  std::string token;  // If empty, anyone may ask.
};

// What all the calls of a server share.
class Calls {
 public:
  explicit Calls(const QueryOptions& options)
      : options_(options),
        answerer_(options.threads, options.time_limit),
        budget_(options.memory) {}

  int threads() const { return answerer_.threads(); }

  // Refuses further requests, and blocks until those in hand are answered.
  void Drain();

 private:
  friend class Call;

  // Adds `change` to one of the counts below, and returns the sum.
  int Count(int& count, int change);

  const QueryOptions options_;
  Answerer answerer_;
  MemoryBudget budget_;
  absl::Mutex mutex_;
  int calls_ ABSL_GUARDED_BY(mutex_) = 0;
  int working_ ABSL_GUARDED_BY(mutex_) = 0;  // Requests that have no response yet.
  int unsent_ ABSL_GUARDED_BY(mutex_) = 0;   // Those, and responses still on their way out.
  std::atomic<bool> draining_ = false;
};

// Counted for as long as it lasts. The threads of a stream may share it.
class Call {
 public:
  // A request and its response, with the memory that they may use.
  template <typename Request, typename Response>
  class RoundTrip {
   public:
    explicit RoundTrip(Call& call) : call_(call), claim_(call.calls_.budget_) {}
    ~RoundTrip();

    // Waits for its turn, calls `read`, and waits until there is room to answer what that gave.
    // Returns false if it gave nothing. A request that is refused is never parsed.
    bool Receive(bool paced, const std::function<bool(grpc::ByteBuffer*)>& read);

    // After Receive. With an error, the response holds nothing of use.
    absl::Status Answer();
    const Response& response() const { return *response_; }

   private:
    absl::Status Admit(grpc::ByteBuffer& bytes);
    absl::StatusOr<Cost> Parse(const grpc::ByteBuffer& bytes);

    Call& call_;
    MemoryBudget::Claim claim_;
    // A batch has thousands of small parts.
    std::unique_ptr<google::protobuf::Arena> arena_;
    Request* request_ = nullptr;
    Response* response_ = nullptr;
    absl::Status status_;
    int threads_ = 1;
    bool received_ = false;
  };

  Call(Calls& calls, grpc::ServerContext& context)
      : calls_(calls), context_(context), place_(calls.Count(calls.calls_, 1)) {}
  ~Call() { calls_.Count(calls_.calls_, -1); }

  // Its token, and the limit on calls.
  absl::Status Check() const;

  // Ends the call even while a thread is blocked reading from it.
  void Abort(const absl::Status& status);

 private:
  bool IsCancelled();

  Calls& calls_;
  grpc::ServerContext& context_;
  const int place_;
  std::mutex asking_;  // gRPC lets only a few threads wait on one call.
};

}  // namespace kstep
