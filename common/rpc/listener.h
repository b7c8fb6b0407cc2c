// A port that serves TLS and plain text alike, which gRPC's own listeners cannot.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "common/rpc/address.h"

namespace kstep {

class Listener {
 public:
  // Takes over a connected socket, none of whose bytes have been read.
  using Handler = std::function<void(int socket, bool tls)>;

  // The host is a number. Connections wait until Start.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address);

  // Once it returns, the port is free and the handler is called no more.
  ~Listener();

  int socket() const { return socket_; }
  int port() const { return port_; }

  // Calls `handler`, on a thread of its own, once a connection's first byte shows what it speaks.
  void Start(Handler handler);

 private:
  Listener() = default;
  void Accept(const Handler& handler) const;

  int socket_ = -1;
  int port_ = 0;
  std::array<int, 2> quit_ = {-1, -1};  // A pipe.
  std::thread thread_;
};

}  // namespace kstep
