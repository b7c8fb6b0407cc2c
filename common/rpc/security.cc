#include "common/rpc/security.h"

#include <openssl/crypto.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/file.h"
#include "common/base/status.h"
#include "common/rpc/token_tls.h"

ABSL_FLAG(std::string, token_file, "",
          "A file that holds the cluster's shared token. Without it, KSTEP_TOKEN is read. It also "
          "keys the cluster's TLS");
ABSL_FLAG(std::string, tls_cert, "",
          "Serve only TLS, with this PEM certificate in place of the token's");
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
    return At("--token_file", ReadTokenFile(path));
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

// Makes the folder, and says whether no other user can look inside it or change it.
bool MakePrivate(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directory(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status;
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() &&
         ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0 || chmod(folder.c_str(), S_IRWXU) == 0);
}

absl::StatusOr<std::string> UsersToken() {
  const char* const home = std::getenv("HOME");
  std::filesystem::path folder = absl::StrCat(home ? home : "", "/.config/kstep");
  // Containers and batch jobs often have no home to write in.
  if (home == nullptr || *home == '\0' || !MakePrivate(folder))
    folder = absl::StrCat("/tmp/kstep-", geteuid());
  if (!MakePrivate(folder)) return Invalid("there is no private folder to keep a token in");
  const std::filesystem::path path = folder / "token";
  if (access(path.c_str(), F_OK) != 0) {
    // Of programs that start together, the first to link its token gives all of them theirs.
    std::string fresh = path.string() + ".XXXXXX";
    const int descriptor = mkstemp(fresh.data());
    if (descriptor < 0) return FileError(path);
    close(descriptor);
    absl::Status status = AppendToFile(fresh, RandomToken() + "\n");
    if (status.ok() && link(fresh.c_str(), path.c_str()) != 0 && errno != EEXIST)
      status = FileError(path);
    unlink(fresh.c_str());
    KSTEP_RETURN_IF_ERROR(status);
  }
  KSTEP_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 2 * kMaxTokenBytes));
  return At(path.string(), CleanToken(text));
}

}  // namespace

FlagGroup ClientSecurityFlags() {
  return {"Security", {"token_file", "tls_ca", "tls_server_name"}};
}

FlagGroup SecurityFlags() {
  return {"Security", {"token_file", "tls_cert", "tls_key", "tls_ca", "tls_server_name"}};
}

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  KSTEP_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 2 * kMaxTokenBytes));
  return At(path, CleanToken(text));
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
  if (!security.key.empty() && !IsKeyOf(security.key, security.certificate)) {
    return Invalid("--tls_key is not the key of --tls_cert");
  }
  if (!security.server_name.empty() && security.authority.empty()) {
    return Invalid("--tls_server_name needs --tls_ca");
  }
  return security;
}

absl::Status FallBackOnUsersToken(Security& security) {
  if (!security.token.empty()) return absl::OkStatus();
  KSTEP_ASSIGN_OR_RETURN(security.token,
                         At("no KSTEP_TOKEN or --token_file is given, and", UsersToken()));
  security.token_is_local = true;
  return absl::OkStatus();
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
