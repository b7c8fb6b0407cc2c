#include "common/rpc/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/base/status.h"

namespace kstep {
namespace {

constexpr unsigned char kTlsHandshake = 22;  // The first byte of a TLS connection.
// Past this many connections that have said nothing, the oldest is closed.
constexpr size_t kMostSilent = 256;
constexpr int kPauseWithoutDescriptorsMs = 50;

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

// Returns a listening socket, or -1.
int Listen(const std::string& host, int port) {
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return -1;
  const absl::Cleanup free_found = [found] { freeaddrinfo(found); };
  const int listener = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (listener < 0) return -1;
  SetOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (found->ai_family == AF_INET6) SetOption(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  close(listener);
  return -1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address) {
  std::unique_ptr<Listener> listener(new Listener);
  // "Everywhere" means both IPv6 and IPv4, on a machine that has both.
  if (address.IsWildcard()) listener->socket_ = Listen("::", address.port);
  if (listener->socket_ < 0)
    listener->socket_ = Listen(address.IsWildcard() ? "0.0.0.0" : address.host, address.port);
  sockaddr_in6 bound = {};  // Its port lies where an IPv4 address has it.
  socklen_t size = sizeof bound;
  if (getsockname(listener->socket_, reinterpret_cast<sockaddr*>(&bound), &size) != 0 ||
      pipe2(listener->quit_.data(), O_CLOEXEC) != 0) {
    return absl::UnavailableError(
        "cannot listen: the port is in use, or the address is not this machine's");
  }
  listener->port_ = ntohs(bound.sin6_port);
  return listener;
}

Listener::~Listener() {
  close(quit_[1]);
  if (thread_.joinable()) thread_.join();
  close(quit_[0]);
  close(socket_);
}

void Listener::Start(Handler handler) {
  thread_ = std::thread([this, handler = std::move(handler)] { Accept(handler); });
}

void Listener::Accept(const Handler& handler) const {
  constexpr size_t kOwn = 2;  // The rest are connections that have said nothing yet.
  std::vector<pollfd> watched = {{quit_[0], POLLIN}, {socket_, POLLIN}};
  while (poll(watched.data(), watched.size(), -1) < 0 || watched[0].revents == 0) {
    for (size_t i = watched.size(); i-- > kOwn;) {
      const bool crowded = i == kOwn && watched.size() > kOwn + kMostSilent;
      if (watched[i].revents == 0 && !crowded) continue;
      unsigned char first = 0;
      if (recv(watched[i].fd, &first, 1, MSG_PEEK) == 1) {
        handler(watched[i].fd, first == kTlsHandshake);
      } else {
        close(watched[i].fd);
      }
      watched.erase(watched.begin() + i);
    }
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection >= 0) {
      SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
      watched.push_back({connection, POLLIN});
    } else if (errno == EMFILE || errno == ENFILE) {
      poll(watched.data(), 1, kPauseWithoutDescriptorsMs);
    }
  }
  for (size_t i = kOwn; i < watched.size(); ++i) close(watched[i].fd);
}

}  // namespace kstep
