// Files with one v1::Query a line, as protobuf JSON.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/thread_pool.h"
#include "common/wire/query.h"

namespace google::protobuf {
class Message;
}

namespace kstep {

struct QueryFile {
  // Such as "queries.jsonl: line 3", to put before an error about queries[i].
  std::string Where(size_t i) const;

  // Prints answer(query, stop) for each query, in order, once all have succeeded.
  absl::Status PrintAnswers(
      absl::FunctionRef<absl::StatusOr<std::string>(const Query&, const StopCheck&)> answer) const;

  std::string path;
  int threads = 1;
  std::vector<OwnedQuery> queries;  // All checked.
  std::vector<uint32_t> lines;      // Blank ones are passed over.
};

// Reads `path`, or standard input for "-", gzipped or not. Errors name the file and the line.
absl::StatusOr<QueryFile> ReadQueryFile(const std::string& path, int threads);

// Protobuf JSON and a line feed. A field is there even if it is 0 or empty, except for those that
// a Max-Cut graph has no use for.
std::string JsonLine(const google::protobuf::Message& message);

}  // namespace kstep
