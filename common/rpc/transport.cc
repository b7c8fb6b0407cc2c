#include "common/rpc/transport.h"

#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <set>

#include "absl/strings/str_replace.h"
#include "absl/synchronization/mutex.h"
#include "common/base/status.h"
#include "common/rpc/grpc_log.h"
#include "common/rpc/token_tls.h"
#include "grpc/grpc.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "kstep/v1/health.grpc.pb.h"

namespace kstep {
namespace {

constexpr char kTokenHeader[] = "authorization";

// A peer is pinged after this much silence, and dropped if it then fails to answer in time.
constexpr int kPingAfterMs = 2000;
constexpr int kPingTimeoutMs = 5000;
// Newer gRPC waits this long for a ping's answer, a minute by default, whatever the keepalive says.
constexpr char kPingTimeoutArgument[] = "grpc.http2.ping_timeout_ms";
constexpr int kConnectionAgeMs = 15'000;
// gRPC's default of 2 makes and ends a thread for nearly every call when calls overlap.
constexpr int kIdleHandlerThreads = 16;
constexpr size_t kMostKeptBytes = 64 << 20;
constexpr int kHeapsForEachCore = 8;  // As many as glibc makes.

// Otherwise malloc gives each large message's memory back, and the next one faults it in again.
void KeepFreedMemory(size_t bytes_in_each_heap) {
  mallopt(M_MMAP_THRESHOLD, bytes_in_each_heap / 2);
  mallopt(M_TRIM_THRESHOLD, bytes_in_each_heap);
}

void StartGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    KeepFreedMemory(kMostKeptBytes);
    // Abseil may be built to record the order of every lock, and gRPC takes dozens for a message.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // gRPC's own resolver, c-ares, misses hosts that only LDAP, NIS or mDNS knows.
    setenv("GRPC_DNS_RESOLVER", "native", /*overwrite=*/0);
    LogGrpcAsDebug();
    // Never undone: otherwise gRPC stops and starts again whenever the last channel is replaced.
    grpc_init();
  });
}

using Acceptor = std::shared_ptr<grpc::experimental::ExternalConnectionAcceptor>;

Acceptor AddAcceptor(grpc::ServerBuilder& builder,
                     std::shared_ptr<grpc::ServerCredentials> credentials) {
  return builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      std::move(credentials));
}

// Null if the server has neither a certificate nor a token.
Acceptor AddTlsAcceptor(grpc::ServerBuilder& builder, const Security& security) {
  grpc::SslServerCredentialsOptions options;
  if (!security.certificate.empty()) {
    options.pem_key_cert_pairs.push_back({security.key, security.certificate});
  } else if (!security.token.empty()) {
    const TokenTls tls = TlsOfToken(security.token);
    options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  } else {
    return nullptr;
  }
  return AddAcceptor(builder, grpc::SslServerCredentials(options));
}

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetMaxSendMessageSize(kMaxMessageBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleHandlerThreads);
  if (options.buffer_limit > 0) {
    const size_t heaps = kHeapsForEachCore * std::max(std::thread::hardware_concurrency(), 1u);
    KeepFreedMemory(std::clamp<size_t>(options.buffer_limit / 4 / heaps, 1 << 20, kMostKeptBytes));
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.buffer_limit));
    // Probing would let every waiting call send megabytes before it is read.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  }
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kPingAfterMs / 2);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (options.lasting_streams) {
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
    builder.AddChannelArgument(kPingTimeoutArgument, kPingTimeoutMs);
  } else if (!options.keeps_connections) {
    // Calls in progress are left to finish, however long they take.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, kConnectionAgeMs);
  }
}

}  // namespace

// gRPC's own health service starts a pool of threads that sleep in steps of 100 ms, which delays
// every message a little and a shutdown a lot.
class Server::Health final : public grpc::health::v1::Health::Service {
 public:
  std::set<std::string> services = {"", grpc::health::v1::Health::service_full_name()};
  std::atomic<bool> serving = true;

 private:
  using Response = grpc::health::v1::HealthCheckResponse;

  grpc::Status Check(grpc::ServerContext*, const grpc::health::v1::HealthCheckRequest* request,
                     Response* response) override {
    if (!services.contains(request->service())) return {grpc::NOT_FOUND, "no such service"};
    response->set_status(serving ? Response::SERVING : Response::NOT_SERVING);
    return grpc::Status::OK;
  }
};

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

grpc::Status Admit(const grpc::ServerContext& context, const std::string& token) {
  if (token.empty()) return grpc::Status::OK;
  const auto header = context.client_metadata().find(kTokenHeader);
  if (header == context.client_metadata().end()) {
    return {grpc::UNAUTHENTICATED, "the server needs a token; set KSTEP_TOKEN or --token_file"};
  }
  if (!SameSecret({header->second.data(), header->second.size()}, "Bearer " + token)) {
    return {grpc::UNAUTHENTICATED, "the token is not the server's"};
  }
  return grpc::Status::OK;
}

void Sign(grpc::ClientContext& context, const std::string& token) {
  if (!token.empty()) context.AddMetadata(kTokenHeader, "Bearer " + token);
}

std::shared_ptr<grpc::Channel> Dial(const Address& address, const Security& security) {
  StartGrpc();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetMaxSendMessageSize(kMaxMessageBytes);
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt(kPingTimeoutArgument, kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A new channel starts afresh, and does not inherit an old one's backoff.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Despite its name, this is the time that one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kPingTimeoutMs);
  const bool by_token = security.authority.empty() && !security.token.empty();
  const std::string authority =
      by_token ? TlsOfToken(security.token).authority : security.authority;
  const std::string name = by_token ? kTokenServerName : security.server_name;
  if (!name.empty()) arguments.SetSslTargetNameOverride(name);
  return grpc::CreateCustomChannel("dns:///" + address.ToString(),
                                   authority.empty()
                                       ? grpc::InsecureChannelCredentials()
                                       : grpc::SslCredentials({.pem_root_certs = authority}),
                                   arguments);
}

bool AnswersInPlainText(const Address& address) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
  grpc::health::v1::HealthCheckResponse response;
  return grpc::health::v1::Health::NewStub(Dial(address, {}))
             ->Check(&context, {}, &response)
             .ok() &&
         response.status() == grpc::health::v1::HealthCheckResponse::SERVING;
}

Address PeerOf(const grpc::ServerContext& context) {
  // A URI, such as ipv4:10.0.0.1:4000 or ipv6:%5B::1%5D:4000.
  const std::string peer = absl::StrReplaceAll(context.peer(), {{"%5B", "["}, {"%5D", "]"}});
  return ParseAddress(peer.substr(peer.find(':') + 1)).value_or(Address{});
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      const std::vector<NamedService>& services) {
  const std::string flag = "--listen=" + options.listen.ToString();
  const Security& security = options.security;
  KSTEP_ASSIGN_OR_RETURN(const Address number, At(flag, Resolve(options.listen)));
  if (!number.IsLoopback() && (security.token.empty() || security.token_is_local) &&
      !options.open) {
    return Invalid(flag, " can be reached from other machines, so it needs a token: set ",
                   kTokenVariable, " or --token_file");
  }
  StartGrpc();
  std::unique_ptr<Server> server(new Server);
  KSTEP_ASSIGN_OR_RETURN(server->listener_, At(flag, Listener::Open(number)));
  server->address_ = {options.listen.host, server->listener_->port()};
  grpc::ServerBuilder builder;
  Configure(builder, options);
  const Acceptor encrypted = AddTlsAcceptor(builder, security);
  const Acceptor plain = security.certificate.empty()
                             ? AddAcceptor(builder, grpc::InsecureServerCredentials())
                             : nullptr;
  builder.RegisterService(server->health_.get());
  for (const auto& [name, service] : services) {
    builder.RegisterService(service);
    server->health_->services.insert(name);
  }
  if (options.asynchronous) server->queue_ = builder.AddCompletionQueue();
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) return Invalid("gRPC cannot serve; --log_level=debug says why");
  server->listener_->Start(
      [encrypted, plain, listener = server->listener_->socket()](int socket, bool tls) {
        grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
        connection.listener_fd = listener;
        connection.fd = socket;
        if (const Acceptor& acceptor = tls ? encrypted : plain)
          return acceptor->HandleNewConnection(&connection);
        close(socket);
      });
  return server;
}

Server::Server() : health_(std::make_unique<Health>()) {}

Server::~Server() { Shutdown(std::chrono::milliseconds(0)); }

void Server::ReportShutdown() { health_->serving = false; }

void Server::Shutdown(std::chrono::milliseconds grace) {
  ReportShutdown();
  listener_.reset();
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace kstep
