#include "learner/cluster/session.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/process/command_line.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

constexpr size_t kMaxQuotedBytes = 500;

// A worker's words, made safe for a log.
std::string Quoted(absl::string_view text) {
  return absl::Utf8SafeCEscape(text.substr(0, kMaxQuotedBytes));
}

// The same for an error that may hold a traceback, whose end matters most.
std::string Lines(std::string text) {
  constexpr size_t kHead = 1000, kTail = 7000;
  if (text.size() > kHead + kTail) text.replace(kHead, text.size() - kHead - kTail, "\n...\n");
  std::ranges::replace_if(
      text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n'; }, ' ');
  return text;
}

absl::Status OutOfTurn() { return Invalid("a message came out of turn"); }

}  // namespace

Session::~Session() {
  if (child_ != 0) reception_.child_presence(child_, false);
  if (!id_) return;
  reception_.exchange.Remove(*id_);
  Announce("left");
}

absl::Status Session::Handle(v1::WorkerMessage& message) {
  if (message.has_hello() != (role_ == v1::Hello::ROLE_UNSPECIFIED)) return OutOfTurn();
  switch (message.kind_case()) {
    case v1::WorkerMessage::kHello:
      return Greet(message.hello());
    case v1::WorkerMessage::kFetchGraph:
      return SendGraph(message.fetch_graph());
    case v1::WorkerMessage::kReady:
      return Enlist(message.ready());
    case v1::WorkerMessage::kRollouts:
      return Take(*message.mutable_rollouts());
    case v1::WorkerMessage::kLabels:
      return Take(*message.mutable_labels());
    case v1::WorkerMessage::kGradient:
      return Take(*message.mutable_gradient());
    case v1::WorkerMessage::kFailure:
      return Take(message.failure());
    case v1::WorkerMessage::KIND_NOT_SET:
      break;
  }
  return OutOfTurn();
}

std::string Session::Name() const {
  constexpr const char* kKinds[] = {"worker", "actor", "oracle", "gradient worker"};
  return absl::StrCat("the ", kKinds[role_], " at ", peer_.ToString());
}

absl::Status Session::Greet(const v1::Hello& hello) {
  if (hello.role() == v1::Hello::ROLE_UNSPECIFIED || !v1::Hello::Role_IsValid(hello.role()))
    return OutOfTurn();
  if (hello.version() != Version()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the worker is kstep ", Quoted(hello.version()), ", and the learner is ", Version()));
  }
  role_ = hello.role();
  child_ = hello.child();
  if (child_ != 0) reception_.child_presence(child_, true);
  v1::LearnerMessage message;
  *message.mutable_welcome() = reception_.welcome;
  send_(std::move(message));
  return absl::OkStatus();
}

absl::Status Session::SendGraph(const std::string& hash) {
  // The limit bounds what a worker that never reads can make the learner queue.
  if (++graphs_sent_ > reception_.welcome.job().graphs_size()) return OutOfTurn();
  const auto graph = reception_.graphs.find(hash);
  if (graph == reception_.graphs.end()) return Invalid("no graph has the hash ", Quoted(hash));
  v1::LearnerMessage message;
  message.set_graph(graph->second);
  send_(std::move(message));
  return absl::OkStatus();
}

absl::Status Session::Enlist(const v1::Ready& ready) {
  if (id_) return OutOfTurn();
  if (ready.threads() < 1 || ready.threads() > kMaxThreads) {
    return Invalid("a worker has 1 to ", kMaxThreads, " threads");
  }
  KSTEP_ASSIGN_OR_RETURN(const std::string probe, reception_.probe(role_));
  if (!probe.empty() && ready.probe() != probe) {
    return absl::FailedPreconditionError(
        "this build or processor computes other results than the learner's, so the run could not "
        "be repeated; give the learner --allow_mixed to accept that");
  }
  const auto send = [this](const Order& order) { SendLease(order); };
  if (role_ == v1::Hello::ACTOR) {
    id_ = reception_.exchange.AddActor(ready.threads(), send);
  } else if (role_ == v1::Hello::GRADIENT_WORKER) {
    id_ = reception_.exchange.AddGradientWorker(ready.threads(), send);
  } else {
    KSTEP_ASSIGN_OR_RETURN(const std::string address, OracleAddress(ready.address()));
    id_ = reception_.exchange.AddOracle(ready.threads(), address);
  }
  Announce("joined");
  return absl::OkStatus();
}

// An oracle that listens everywhere is reached where it dialled from.
absl::StatusOr<std::string> Session::OracleAddress(const std::string& announced) const {
  absl::StatusOr<Address> address = ParseAddress(announced);
  if (!address.ok()) return Invalid("not an address: ", Quoted(announced));
  if (address->IsWildcard()) address->host = peer_.IsLoopback() ? "" : peer_.host;
  return address->ToString();
}

void Session::SendLease(const Order& order) const {
  v1::LearnerMessage message;
  v1::Lease& lease = *message.mutable_lease();
  lease.mutable_ticket()->set_start(reception_.welcome.start());
  lease.mutable_ticket()->set_lease(order.lease);
  lease.set_update(order.unit.update);
  lease.set_index(order.unit.index);
  if (order.weights) lease.mutable_weights()->Assign(order.weights->begin(), order.weights->end());
  lease.set_oldest_update(order.oldest_update);
  lease.set_oracle(order.oracle);
  if (order.shard) *lease.mutable_shard() = *order.shard;
  send_(std::move(message));
}

absl::Status Session::Expect(v1::Hello::Role role, const v1::Ticket& ticket, double seconds) const {
  if (!id_ || role_ != role) return OutOfTurn();
  if (ticket.start() != reception_.welcome.start()) return Invalid("a ticket of another start");
  if (!std::isfinite(seconds) || seconds < 0) return Invalid("a time that cannot be");
  return absl::OkStatus();
}

absl::Status Session::Take(v1::RolloutsDelivery& delivery) {
  KSTEP_RETURN_IF_ERROR(Expect(v1::Hello::ACTOR, delivery.ticket(), delivery.seconds()));
  if (const absl::Status status = reception_.task.Check(delivery.rollouts()); !status.ok()) {
    return Invalid("bad rollouts: ", status.message());
  }
  reception_.exchange.Deliver(*id_, delivery.ticket().lease(),
                              std::move(*delivery.mutable_rollouts()), delivery.seconds());
  return absl::OkStatus();
}

absl::Status Session::Take(v1::LabelsDelivery& delivery) {
  KSTEP_RETURN_IF_ERROR(Expect(v1::Hello::ORACLE, delivery.ticket(), delivery.seconds()));
  if (const absl::Status status = reception_.task.Check(delivery.labelled()); !status.ok()) {
    return Invalid("bad labels: ", status.message());
  }
  reception_.exchange.Deliver(delivery.ticket().lease(), std::move(*delivery.mutable_labelled()),
                              delivery.seconds());
  return absl::OkStatus();
}

absl::Status Session::Take(v1::GradientDelivery& delivery) {
  KSTEP_RETURN_IF_ERROR(Expect(v1::Hello::GRADIENT_WORKER, delivery.ticket(), delivery.seconds()));
  const v1::ShardGradient& shard = delivery.gradient();
  if (shard.gradient_size() != (shard.states() > 0 ? reception_.task.parameters() : 0)) {
    return Invalid("bad gradient: it has ", shard.gradient_size(), " numbers");
  }
  reception_.exchange.Deliver(*id_, delivery.ticket().lease(),
                              std::move(*delivery.mutable_gradient()), delivery.seconds());
  return absl::OkStatus();
}

absl::Status Session::Take(const v1::Failure& failure) {
  if (role_ == v1::Hello::ORACLE) return OutOfTurn();
  KSTEP_RETURN_IF_ERROR(Expect(role_, failure.ticket(), 0));
  if (failure.in_computation()) {
    reception_.exchange.Failed(*id_, failure.ticket().lease(), Lines(failure.error()));
  } else {
    spdlog::debug("{} lost a unit: {}", Name(), Quoted(failure.error()));
    reception_.exchange.Lost(*id_, failure.ticket().lease());
  }
  return absl::OkStatus();
}

void Session::Announce(absl::string_view event) const {
  const ClusterStats stats = reception_.exchange.stats();
  spdlog::log(child_ != 0 ? spdlog::level::debug : spdlog::level::info,
              "{} {} (actors: {}, oracles: {}, gradient workers: {})", Name(), std::string(event),
              stats.actors.joined, stats.oracles.joined, stats.gradients.joined);
}

}  // namespace kstep
