// TLS with nothing to set up but the token. Whoever has it can make the same key, and so the same
// certificate authority, and a server proves that it has the token before it is told anything.
// python/kstep/_tls.py makes that authority too.
#pragma once

#include <string>

namespace kstep {

// The name in a server's certificate.
inline constexpr char kTokenServerName[] = "kstep";

// In PEM.
struct TokenTls {
  std::string authority;
  std::string certificate;
  std::string key;
};

// Takes a few milliseconds for each new token, to slow down guessing. Safe on any thread.
TokenTls TlsOfToken(const std::string& token);

// For a user's own pair, in PEM form.
bool IsKeyOf(const std::string& key, const std::string& certificate);

}  // namespace kstep
