// The learner's side of one worker's stay. Nothing that a worker says is trusted.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "common/rpc/address.h"
#include "kstep/v1/cluster.pb.h"
#include "learner/cluster/exchange.h"

namespace kstep {

// What all the sessions of one start share.
struct Reception {
  const Task& task;
  Exchange& exchange;
  v1::Welcome welcome;
  std::map<std::string, std::string> graphs;  // Encoded, by hash.
  // The probe that a worker of this role must send. If empty, it admits any.
  std::function<absl::StatusOr<std::string>(v1::Hello::Role)> probe;
  // Told when a process that claims to be the learner's child comes and goes.
  std::function<void(int pid, bool present)> child_presence;
};

// One thread at a time uses a session.
class Session {
 public:
  // `send` is called from any thread, and must not block. It is not called after destruction.
  Session(const Reception& reception, Address peer, std::function<void(v1::LearnerMessage)> send)
      : reception_(reception), peer_(std::move(peer)), send_(std::move(send)) {}

  // The worker has left.
  ~Session();

  // An error is the reason to turn the worker away.
  absl::Status Handle(v1::WorkerMessage& message);

  // Such as "the actor at 10.0.0.7:40112".
  std::string Name() const;

 private:
  absl::Status Greet(const v1::Hello& hello);
  absl::Status SendGraph(const std::string& hash);
  absl::Status Enlist(const v1::Ready& ready);
  absl::StatusOr<std::string> OracleAddress(const std::string& announced) const;
  void SendLease(const Order& order) const;
  absl::Status Expect(v1::Hello::Role role, const v1::Ticket& ticket, double seconds) const;
  absl::Status Take(v1::RolloutsDelivery& delivery);
  absl::Status Take(v1::LabelsDelivery& delivery);
  absl::Status Take(v1::GradientDelivery& delivery);
  absl::Status Take(const v1::Failure& failure);
  void Announce(absl::string_view event) const;

  const Reception& reception_;
  const Address peer_;
  const std::function<void(v1::LearnerMessage)> send_;
  v1::Hello::Role role_ = v1::Hello::ROLE_UNSPECIFIED;
  int child_ = 0;
  int graphs_sent_ = 0;
  std::optional<WorkerId> id_;
};

}  // namespace kstep
