#include "common/rpc/token_tls.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <map>
#include <memory>
#include <mutex>

#include "absl/strings/escaping.h"
#include "common/base/status.h"

namespace kstep {
namespace {

constexpr absl::string_view kSalt = "kstep TLS key 1";
constexpr int kIterations = 10'000;
constexpr char kAuthorityName[] = "kstep cluster";

template <auto kFree>
struct Free {
  void operator()(auto* object) const { kFree(object); }
};
template <typename T, auto kFree>
using Owned = std::unique_ptr<T, Free<kFree>>;

const unsigned char* Bytes(absl::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// The secret number of a P-256 key is 31 bytes of PBKDF2, which is always below the curve's order.
Owned<EVP_PKEY, EVP_PKEY_free> KeyOf(const std::string& token) {
  std::string secret(31, '\0');
  KSTEP_CHECK(PKCS5_PBKDF2_HMAC(token.data(), token.size(), Bytes(kSalt), kSalt.size(), kIterations,
                                EVP_sha256(), secret.size(),
                                reinterpret_cast<unsigned char*>(secret.data())));
  // An ECPrivateKey of RFC 5915: its version, the number, and the curve's name.
  using namespace std::string_literals;
  const std::string der = "\x30\x31\x02\x01\x01\x04\x20\x00"s + secret +
                          "\xa0\x0a\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";
  const unsigned char* start = Bytes(der);
  Owned<EVP_PKEY, EVP_PKEY_free> key(d2i_PrivateKey(EVP_PKEY_EC, nullptr, &start, der.size()));
  KSTEP_CHECK(key != nullptr);
  return key;
}

std::string Pem(auto write) {
  const Owned<BIO, BIO_free_all> memory(BIO_new(BIO_s_mem()));
  KSTEP_CHECK(write(memory.get()));
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &text);
  return {text, size};
}

// It never expires, so that no machine's clock matters.
std::string Certify(EVP_PKEY* key, const char* subject, int extension, const std::string& value) {
  const Owned<X509, X509_free> certificate(X509_new());
  X509* const x = certificate.get();
  const auto set_name = [](X509_NAME* name, const char* text) {
    return X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_UTF8, Bytes(text), -1, -1, 0);
  };
  const Owned<X509_EXTENSION, X509_EXTENSION_free> added(
      X509V3_EXT_conf_nid(nullptr, nullptr, extension, value.c_str()));
  KSTEP_CHECK(X509_set_version(x, 2) && ASN1_INTEGER_set(X509_get_serialNumber(x), extension) &&
              ASN1_TIME_set_string(X509_getm_notBefore(x), "700101000000Z") &&
              ASN1_TIME_set_string(X509_getm_notAfter(x), "99991231235959Z") &&
              set_name(X509_get_subject_name(x), subject) &&
              set_name(X509_get_issuer_name(x), kAuthorityName) && X509_set_pubkey(x, key) &&
              X509_add_ext(x, added.get(), -1) && X509_sign(x, key, EVP_sha256()));
  return Pem([x](BIO* out) { return PEM_write_bio_X509(out, x); });
}

}  // namespace

TokenTls TlsOfToken(const std::string& token) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::string, TokenTls>;
  const std::lock_guard lock(mutex);
  if (made.contains(token)) return made[token];
  const auto key = KeyOf(token);
  return made[token] = {
             Certify(key.get(), kAuthorityName, NID_basic_constraints, "critical,CA:TRUE"),
             Certify(key.get(), kTokenServerName, NID_subject_alt_name,
                     absl::StrCat("DNS:", kTokenServerName)),
             Pem([&](BIO* out) {
               return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                               nullptr);
             })};
}

bool IsKeyOf(const std::string& key, const std::string& certificate) {
  const Owned<BIO, BIO_free_all> key_text(BIO_new_mem_buf(key.data(), key.size())),
      certificate_text(BIO_new_mem_buf(certificate.data(), certificate.size()));
  char no_password[] = "";
  const Owned<EVP_PKEY, EVP_PKEY_free> secret(
      PEM_read_bio_PrivateKey(key_text.get(), nullptr, nullptr, no_password));
  const Owned<X509, X509_free> x(
      PEM_read_bio_X509(certificate_text.get(), nullptr, nullptr, no_password));
  return secret && x && X509_check_private_key(x.get(), secret.get()) == 1;
}

}  // namespace kstep
