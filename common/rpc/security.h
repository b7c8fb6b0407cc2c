// The cluster's shared token and its TLS files.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/process/command_line.h"

namespace kstep {

// Holds the token when --token_file is not given.
inline constexpr char kTokenVariable[] = "KSTEP_TOKEN";

// Contents, not paths. Whatever is empty is not used.
struct Security {
  std::string token;
  bool token_is_local = false;  // It is the user's own on this machine, and no other knows it.
  std::string certificate;      // A server's, in PEM.
  std::string key;              // A server's, in PEM.
  std::string authority;        // What a client checks certificates against, in PEM.
  std::string server_name;      // What a client expects in certificates, if not the host it dials.
};

// For a program that only dials, and for one that also listens.
FlagGroup ClientSecurityFlags();
FlagGroup SecurityFlags();

absl::StatusOr<std::string> ReadTokenFile(const std::string& path);

absl::StatusOr<Security> SecurityFromFlags();

// If there is no token, takes the one that is kept for this user, and makes that if need be.
absl::Status FallBackOnUsersToken(Security& security);

// This process's TLS flags, for a child that only dials or one that also listens.
std::vector<std::string> TlsArguments(bool listens);

std::string RandomToken();

// Takes the same time wherever the two differ.
bool SameSecret(absl::string_view a, absl::string_view b);

}  // namespace kstep
