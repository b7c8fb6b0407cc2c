// Carries the workers' sessions over gRPC.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "common/rpc/transport.h"
#include "kstep/v1/cluster.grpc.pb.h"
#include "learner/cluster/session.h"

namespace kstep {

// One thread serves every worker, and no worker can make it wait.
class LearnerService {
 public:
  // Workers may connect from now on, and are answered after Serve.
  static absl::StatusOr<std::unique_ptr<LearnerService>> Listen(const Address& address,
                                                                const Security& security);

  // Tells the workers that have not been dismissed to try again later.
  ~LearnerService();

  const Address& address() const { return server_->address(); }

  // `reception` must outlive the service.
  void Serve(const Reception& reception);

  // Ends every session with this status, and any that begin later. The first status stands.
  void Dismiss(const absl::Status& status);

 private:
  class Connection;

  explicit LearnerService(std::string token);
  void AwaitConnection();
  void HandleEvents();

  const std::string token_;
  const Reception* reception_ = nullptr;
  v1::Learner::AsyncService service_;
  std::unique_ptr<Server> server_;
  std::mutex mutex_;  // Taken before a connection's own.
  std::list<Connection> connections_ ABSL_GUARDED_BY(mutex_);
  std::optional<grpc::Status> dismissal_ ABSL_GUARDED_BY(mutex_);
  std::thread thread_;
};

}  // namespace kstep
