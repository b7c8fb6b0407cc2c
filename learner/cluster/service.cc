#include "learner/cluster/service.h"

#include <deque>

#include "common/base/status.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

// For the last words to reach workers. Only a silent one makes the learner wait this long.
constexpr std::chrono::milliseconds kShutdownGrace(300);

}  // namespace

// One call of Join. Send and End are for any thread; all else happens on the service's thread.
class LearnerService::Connection {
 public:
  // What the completion queue hands back.
  struct Event {
    Connection* connection;
    void (Connection::*handle)(bool ok);
  };

  explicit Connection(LearnerService& service) : service_(service) {
    grpc::ServerCompletionQueue* queue = service.server_->queue();
    service.service_.RequestJoin(&context_, &stream_, queue, queue, &accepted_);
  }

  // Whether gRPC has no more events for it.
  bool over() const { return !reading_ && finished_; }

  void End(const grpc::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!open_) return;
    open_ = false;
    ending_ = status;
    outbox_.clear();
    if (!writing_) WriteNext();
  }

 private:
  void Send(v1::LearnerMessage message) {
    const std::lock_guard lock(mutex_);
    if (!open_) return;
    outbox_.push_back(std::move(message));
    if (!writing_) WriteNext();
  }

  // gRPC allows one write at a time, and serializes a message before it returns.
  void WriteNext() {
    writing_ = !outbox_.empty() || !open_;
    if (!outbox_.empty()) {
      stream_.Write(outbox_.front(), &written_);
      outbox_.pop_front();
    } else if (!open_) {
      stream_.Finish(ending_, &ended_);
    }
  }

  void OnAccepted(bool ok) {
    finished_ = !ok;
    if (!ok) return;
    service_.AwaitConnection();
    {
      const std::lock_guard lock(mutex_);
      open_ = true;
    }
    session_.emplace(*service_.reception_, PeerOf(context_),
                     [this](v1::LearnerMessage message) { Send(std::move(message)); });
    if (const grpc::Status status = Admit(context_, service_.token_); !status.ok()) {
      return Refuse(status);
    }
    const std::lock_guard lock(service_.mutex_);
    service_.dismissal_ ? End(*service_.dismissal_) : Read();
  }

  void Read() {
    reading_ = true;
    stream_.Read(&incoming_, &read_);
  }

  void OnRead(bool ok) {
    reading_ = false;
    if (!ok) {
      session_.reset();
      return End({grpc::UNAVAILABLE, "the stream broke"});
    }
    const absl::Status status = session_->Handle(incoming_);
    status.ok() ? Read() : Refuse(ToGrpc(status));
  }

  void Refuse(const grpc::Status& status) {
    spdlog::warn("refused {}: {}", session_->Name(), status.error_message());
    session_.reset();
    End(status);
  }

  void OnWritten(bool ok) {
    if (!ok) context_.TryCancel();
    const std::lock_guard lock(mutex_);
    WriteNext();
  }

  void OnEnded(bool) { finished_ = true; }

  LearnerService& service_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<v1::LearnerMessage, v1::WorkerMessage> stream_{&context_};
  Event accepted_{this, &Connection::OnAccepted};
  Event read_{this, &Connection::OnRead};
  Event written_{this, &Connection::OnWritten};
  Event ended_{this, &Connection::OnEnded};
  v1::WorkerMessage incoming_;
  bool reading_ = false;
  bool finished_ = false;

  std::mutex mutex_;
  bool open_ ABSL_GUARDED_BY(mutex_) = false;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  std::deque<v1::LearnerMessage> outbox_ ABSL_GUARDED_BY(mutex_);  // Bounded by the leases.
  grpc::Status ending_ ABSL_GUARDED_BY(mutex_);

  std::optional<Session> session_;  // Last, since it may send until it is gone.
};

LearnerService::LearnerService(std::string token) : token_(std::move(token)) {}

absl::StatusOr<std::unique_ptr<LearnerService>> LearnerService::Listen(const Address& address,
                                                                       const Security& security) {
  std::unique_ptr<LearnerService> service(new LearnerService(security.token));
  const ServerOptions options = {
      .listen = address, .security = security, .lasting_streams = true, .asynchronous = true};
  KSTEP_ASSIGN_OR_RETURN(
      service->server_, Server::Start(options, {NamedService::Of<v1::Learner>(service->service_)}));
  return service;
}

LearnerService::~LearnerService() {
  if (server_ == nullptr) return;
  Dismiss(absl::UnavailableError("it stopped before the end of training"));
  server_->Shutdown(kShutdownGrace);
  server_->queue()->Shutdown();
  thread_.joinable() ? thread_.join() : HandleEvents();
}

void LearnerService::Serve(const Reception& reception) {
  reception_ = &reception;
  AwaitConnection();
  thread_ = std::thread(&LearnerService::HandleEvents, this);
}

void LearnerService::Dismiss(const absl::Status& status) {
  const std::lock_guard lock(mutex_);
  if (dismissal_) return;
  server_->ReportShutdown();
  dismissal_ = ToGrpc(status);
  for (Connection& connection : connections_) connection.End(*dismissal_);
}

void LearnerService::AwaitConnection() {
  const std::lock_guard lock(mutex_);
  connections_.emplace_back(*this);
}

void LearnerService::HandleEvents() {
  void* tag = nullptr;
  for (bool ok = false; server_->queue()->Next(&tag, &ok);) {
    const auto [connection, handle] = *static_cast<Connection::Event*>(tag);
    (connection->*handle)(ok);
    if (!connection->over()) continue;
    const std::lock_guard lock(mutex_);
    connections_.remove_if([over = connection](const Connection& c) { return &c == over; });
  }
}

}  // namespace kstep
