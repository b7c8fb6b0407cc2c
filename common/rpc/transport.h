// The one place that builds gRPC servers and channels, so that both ends always agree.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/rpc/address.h"
#include "common/rpc/listener.h"
#include "common/rpc/security.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/server.h"
#include "grpcpp/server_context.h"

namespace kstep {

inline constexpr int kMaxMessageBytes = 1 << 30;

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// OK if the call carries "authorization: Bearer TOKEN", or if `token` is empty. Every handler that
// is not public asks this first.
grpc::Status Admit(const grpc::ServerContext& context, const std::string& token);

// Makes a call carry the token, if there is one.
void Sign(grpc::ClientContext& context, const std::string& token);

// Spreads calls over all the addresses that the host's name has. Connects on the first call. With
// an authority or a token it speaks TLS, and otherwise plain text.
std::shared_ptr<grpc::Channel> Dial(const Address& address, const Security& security);

// Whether anything at the address answers a health check in plain text.
bool AnswersInPlainText(const Address& address);

// The address that a call came from, with the host empty if that is not known.
Address PeerOf(const grpc::ServerContext& context);

struct ServerOptions {
  Address listen;
  Security security;
  // Allows an address beyond loopback without a token.
  bool open = false;
  // True for clients that hold one stream for a whole run: a silent one is dropped. Otherwise
  // clients are asked to reconnect now and then, which is how they find new replicas.
  bool lasting_streams = false;
  // Gives the server a completion queue, for services that are asynchronous.
  bool asynchronous = false;
  // Never asks clients to reconnect. A stream that is aborted after such a request loses its
  // status, because the connection closes first.
  bool keeps_connections = false;
  // If not 0, about the most bytes that gRPC may hold of requests that have not been read.
  size_t buffer_limit = 0;
};

struct NamedService {
  template <typename Generated>
  static NamedService Of(grpc::Service& service) {
    return {Generated::service_full_name(), &service};
  }

  std::string name;
  grpc::Service* service;
};

// With a certificate it speaks only TLS. Otherwise one port takes both plain text and the token's
// TLS. It also serves grpc.health.v1.Health, to anyone.
class Server {
 public:
  // The services must outlive the server. Errors speak of --listen.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options,
                                                       const std::vector<NamedService>& services);
  ~Server();

  // As given, but with the port that was really taken.
  const Address& address() const { return address_; }

  // Its user shuts it down and drains it, after Shutdown.
  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // From now on, the health check says NOT_SERVING.
  void ReportShutdown();

  // Cancels the calls that are still running after `grace`, and waits for their handlers.
  void Shutdown(std::chrono::milliseconds grace);

 private:
  class Health;

  Server();

  Address address_;
  std::unique_ptr<Health> health_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace kstep
