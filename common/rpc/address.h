// Network addresses as users write them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace kstep {

struct Address {
  std::string host;  // A name or a number, without brackets.
  int port = 0;      // To a server, 0 means any free one.

  // HOST:PORT, with an IPv6 number in brackets.
  std::string ToString() const;

  // Whether the host stands for every address of the machine.
  bool IsWildcard() const;

  // Whether the host is a number that only this machine can reach.
  bool IsLoopback() const;
};

absl::StatusOr<Address> ParseAddress(absl::string_view text);

// The same address with a number for its host, IPv4 if it has one.
absl::StatusOr<Address> Resolve(const Address& address);

}  // namespace kstep
