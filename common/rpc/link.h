// A worker's connection to the learner, kept up through the learner's restarts.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <stop_token>

#include "absl/status/statusor.h"
#include "common/rpc/transport.h"
#include "common/rpc/worker_stats.h"
#include "kstep/v1/cluster.grpc.pb.h"

namespace kstep {

struct LinkOptions {
  Address learner;
  Security security;
  std::chrono::nanoseconds timeout;  // How long the learner may stay out of reach.
};

// --learner and --learner_timeout. With no token, the link takes the user's own.
FlagGroup LinkFlags();
bool LearnerIsGiven();
absl::StatusOr<LinkOptions> LinkOptionsFromFlags(Security security);
// The same, with the learner's address from elsewhere.
absl::StatusOr<LinkOptions> LinkOptionsFromFlags(Security security, Address learner);

// A message that is too large would break the stream, which would look like a passing fault.
absl::Status CheckSize(const google::protobuf::Message& message);

// One stay with one start of the learner. Reads and writes return false once it is over.
class Link {
 public:
  Link(const LinkOptions& options, const std::stop_token& stop);

  // Says hello and waits for the welcome.
  bool Greet(v1::Hello::Role role);
  const v1::Welcome& welcome() const { return welcome_; }

  // Blocks. One thread reads, and keeps reading: that is also what answers the learner's pings.
  bool Read(v1::LearnerMessage& message) { return stream_->Read(&message); }

  // Blocks until the message has left. Any thread may write.
  bool Write(const v1::WorkerMessage& message);

  // Ends the stay from this side.
  void Cancel() { context_.TryCancel(); }

  // How the stay ended: OK if training is done. Call it last, once nothing reads or writes.
  absl::Status Close();

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> cancel_on_stop_;
  std::unique_ptr<v1::Learner::Stub> stub_;
  std::mutex write_mutex_;  // gRPC allows one write at a time.
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkerMessage, v1::LearnerMessage>> stream_;
  v1::Welcome welcome_;
};

// Calls `work` for each stay; it returns OK when the stay is over, or an error that is final.
// Returns OK when training is done or a stop is requested, and an error if the learner refuses this
// worker or stays out of reach for too long.
absl::Status StayJoined(const LinkOptions& options, v1::Hello::Role role, WorkerStats& stats,
                        const std::stop_token& stop,
                        const std::function<absl::Status(Link&)>& work);

}  // namespace kstep
