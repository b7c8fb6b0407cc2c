#include "common/rpc/address.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/base/status.h"

namespace kstep {

std::string Address::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

bool Address::IsWildcard() const { return host == "0.0.0.0" || host == "::"; }

bool Address::IsLoopback() const {
  in_addr number;
  if (inet_pton(AF_INET, host.c_str(), &number) != 1) return host == "::1";
  return ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

absl::StatusOr<Address> ParseAddress(absl::string_view text) {
  const size_t colon = text.rfind(':');
  absl::string_view host = text.substr(0, colon);
  const bool bracketed = absl::StartsWith(host, "[") && absl::EndsWith(host, "]");
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto allowed = [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(bracketed ? ".:%" : ".-_", c);
  };
  int port = 0;
  if (colon == text.npos || host.empty() || !std::ranges::all_of(host, allowed) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 0 || port > 65535) {
    return Invalid("expected HOST:PORT, such as 127.0.0.1:7070, not '", text, "'");
  }
  return Address{std::string(host), port};
}

absl::StatusOr<Address> Resolve(const Address& address) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), nullptr, &hints, &found); error != 0) {
    return Invalid("cannot find the host ", address.host, ": ", gai_strerror(error));
  }
  const addrinfo* best = found;
  for (const addrinfo* other = found; other != nullptr; other = other->ai_next) {
    if (best->ai_family != AF_INET && other->ai_family == AF_INET) best = other;
  }
  std::array<char, NI_MAXHOST> number = {};
  getnameinfo(best->ai_addr, best->ai_addrlen, number.data(), number.size(), nullptr, 0,
              NI_NUMERICHOST);
  freeaddrinfo(found);
  return Address{number.data(), address.port};
}

}  // namespace kstep
