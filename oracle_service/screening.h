// The oracle's part in training: states come from actors, and the hardest go on to the learner.
#pragma once

#include <shared_mutex>
#include <stop_token>
#include <variant>

#include "absl/base/thread_annotations.h"
#include "common/process/queue.h"
#include "common/rpc/link.h"
#include "kstep/v1/cluster.grpc.pb.h"

namespace kstep {

// The streamed form of the call lets it check the token before it reads the request.
class ScreeningService final
    : public v1::Screening::WithStreamedUnaryMethod_Screen<v1::Screening::Service> {
 public:
  // At most `threads` calls compute at once.
  ScreeningService(LinkOptions options, int threads, WorkerStats& stats)
      : options_(std::move(options)), threads_(threads), stats_(stats), turns_(threads) {}

  // Offers the service, which listens at `address`, to the learner, until training is done or a
  // stop is requested. See StayJoined for the errors.
  absl::Status WorkForLearner(const Address& address, const std::stop_token& stop);

  grpc::Status StreamedScreen(
      grpc::ServerContext* context,
      grpc::ServerUnaryStreamer<v1::ScreenRequest, v1::ScreenResponse>* call) override;

 private:
  absl::StatusOr<v1::WorkerMessage> Label(const v1::ScreenRequest& request);
  bool Forward(const v1::WorkerMessage& message);
  void SetLink(Link* link);

  const LinkOptions options_;
  const int threads_;
  WorkerStats& stats_;
  // One item for each call that computes. The semaphore of GCC 12 can miss a wake-up.
  Queue<std::monostate> turns_;
  std::shared_mutex mutex_;
  Link* link_ ABSL_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace kstep
