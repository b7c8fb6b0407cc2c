#include "common/rpc/security.h"

#include <openssl/crypto.h>
#include <sys/random.h>

#include <algorithm>
#include <cstdlib>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/file.h"
#include "common/base/status.h"

ABSL_FLAG(std::string, token_file, "",
          "A file that holds the cluster's shared token. Without it, KSTEP_TOKEN is read");
ABSL_FLAG(std::string, tls_cert, "", "Serve over TLS, with this PEM certificate");
ABSL_FLAG(std::string, tls_key, "", "The PEM key of --tls_cert");
ABSL_FLAG(std::string, tls_ca, "", "Dial over TLS, and trust this PEM certificate authority");
ABSL_FLAG(std::string, tls_server_name, "",
          "The name that servers' certificates must bear, if not the host dialled");

namespace kstep {
namespace {

constexpr size_t kMaxTokenBytes = 4096;
constexpr size_t kMaxPemBytes = size_t{16} << 20;

// The error never quotes the token.
absl::StatusOr<std::string> CleanToken(absl::string_view text) {
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (text.empty() || text.size() > kMaxTokenBytes ||
      !std::ranges::all_of(text, absl::ascii_isprint)) {
    return Invalid("a token is one line of 1 to ", kMaxTokenBytes, " ASCII characters");
  }
  return std::string(text);
}

absl::StatusOr<std::string> ReadToken() {
  if (const std::string path = absl::GetFlag(FLAGS_token_file); !path.empty()) {
    KSTEP_ASSIGN_OR_RETURN(const std::string text,
                           At("--token_file", ReadFile(path, 2 * kMaxTokenBytes)));
    return At("--token_file: " + path, CleanToken(text));
  }
  const char* const variable = std::getenv(kTokenVariable);
  if (variable == nullptr || *variable == '\0') return "";
  return At(kTokenVariable, CleanToken(variable));
}

absl::StatusOr<std::string> ReadPem(const std::string& flag, const std::string& path,
                                    absl::string_view kind) {
  if (path.empty()) return "";
  KSTEP_ASSIGN_OR_RETURN(std::string text, At(flag, ReadFile(path, kMaxPemBytes)));
  if (!absl::StrContains(text, absl::StrCat(kind, "-----"))) {
    return Invalid(flag, ": ", path, " holds no ", absl::AsciiStrToLower(kind), " in PEM form");
  }
  return text;
}

}  // namespace

FlagGroup ClientSecurityFlags() {
  return {"Security", {"token_file", "tls_ca", "tls_server_name"}};
}

FlagGroup SecurityFlags() {
  return {"Security", {"token_file", "tls_cert", "tls_key", "tls_ca", "tls_server_name"}};
}

absl::StatusOr<Security> SecurityFromFlags() {
  Security security = {.server_name = absl::GetFlag(FLAGS_tls_server_name)};
  KSTEP_ASSIGN_OR_RETURN(security.token, ReadToken());
  KSTEP_ASSIGN_OR_RETURN(security.certificate,
                         ReadPem("--tls_cert", absl::GetFlag(FLAGS_tls_cert), "CERTIFICATE"));
  KSTEP_ASSIGN_OR_RETURN(security.key,
                         ReadPem("--tls_key", absl::GetFlag(FLAGS_tls_key), "PRIVATE KEY"));
  KSTEP_ASSIGN_OR_RETURN(security.authority,
                         ReadPem("--tls_ca", absl::GetFlag(FLAGS_tls_ca), "CERTIFICATE"));
  if (security.certificate.empty() != security.key.empty()) {
    return Invalid("--tls_cert and --tls_key go together");
  }
  if (!security.server_name.empty() && security.authority.empty()) {
    return Invalid("--tls_server_name needs --tls_ca");
  }
  return security;
}

std::vector<std::string> TlsArguments(bool listens) {
  if (absl::GetFlag(FLAGS_tls_cert).empty()) return {};
  std::vector<std::string> arguments = {
      "--tls_ca=" + absl::GetFlag(FLAGS_tls_ca),
      "--tls_server_name=" + absl::GetFlag(FLAGS_tls_server_name)};
  if (listens) {
    arguments.push_back("--tls_cert=" + absl::GetFlag(FLAGS_tls_cert));
    arguments.push_back("--tls_key=" + absl::GetFlag(FLAGS_tls_key));
  }
  return arguments;
}

std::string RandomToken() {
  std::string bytes(32, '\0');
  KSTEP_CHECK(getentropy(bytes.data(), bytes.size()) == 0);
  return absl::BytesToHexString(bytes);
}

bool SameSecret(absl::string_view a, absl::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace kstep
