// An actor's calls to oracles, which go on while it computes its next unit.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "common/rpc/transport.h"
#include "kstep/v1/cluster.grpc.pb.h"

namespace kstep {

class Oracles {
 public:
  // `on_failure` hears, on another thread, of each call whose labels did not reach the learner.
  Oracles(Security security, std::function<void(const v1::Failure&)> on_failure);

  // Cancels the calls in progress.
  ~Oracles();

  // Never blocks. Any thread may call it.
  void Screen(const Address& oracle, const v1::ScreenRequest& request);

 private:
  using Clock = std::chrono::steady_clock;
  struct Route {
    std::shared_ptr<v1::Screening::Stub> stub;
    Clock::time_point used;
  };
  struct Call {
    std::string oracle;
    std::shared_ptr<v1::Screening::Stub> stub;
    v1::Ticket ticket;
    grpc::ClientContext context;
    v1::ScreenResponse response;
    grpc::Status status;
  };

  Call& Begin(const Address& oracle);
  void TakeAnswers();
  void Report(const Call& call);

  const Security security_;
  const std::function<void(const v1::Failure&)> on_failure_;
  grpc::CompletionQueue answers_;
  Clock::time_point next_warning_;
  std::mutex mutex_;
  std::map<std::string, Route> routes_ ABSL_GUARDED_BY(mutex_);
  std::list<Call> calls_ ABSL_GUARDED_BY(mutex_);  // Bounded by the learner's leases.
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace kstep
