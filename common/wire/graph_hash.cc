#include "common/wire/graph_hash.h"

#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "common/base/status.h"
#include "common/wire/graph.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {

std::string ContentHash(const std::string& bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

std::string EncodeGraph(const Terms& terms) {
  v1::Graph proto;
  ToProto(terms, &proto);
  return proto.SerializeAsString();
}

absl::StatusOr<Problem> DecodeGraph(const std::string& bytes) {
  v1::Graph proto;
  if (!proto.ParseFromString(bytes)) return Invalid("not a graph");
  return FromProto(proto);
}

}  // namespace kstep
