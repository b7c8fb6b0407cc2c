#include "cli/flags.h"

#include "common/base/status.h"
#include "common/process/cores.h"
#include "common/search/search.h"

ABSL_FLAG(bool, json, false, "Print JSON");
ABSL_FLAG(uint64_t, seed, 1, "Where all chance starts from");
ABSL_FLAG(int, k, 3, "How many flips to look ahead");
ABSL_FLAG(bool, exactly, false, "Flip exactly k vertices, and not at most k");
ABSL_FLAG(std::string, model, "", "A model file, in place of the built-in model");
ABSL_FLAG(int, threads, 0, "How many threads to use; 0 means one for each core");
ABSL_FLAG(std::string, queries, "", "A file with one JSON query a line; - is standard input");
ABSL_FLAG(std::string, sides, "", "A partition file with the side of each vertex of GRAPH");

namespace kstep {

absl::StatusOr<int> KFromFlag() {
  const int k = absl::GetFlag(FLAGS_k);
  if (k < 1 || k > kMaxFlips) return Invalid("--k must be from 1 to ", kMaxFlips);
  return k;
}

absl::StatusOr<int> ThreadsFromFlag() {
  constexpr int kMaxThreads = 4096;
  const int threads = absl::GetFlag(FLAGS_threads);
  if (threads < 0 || threads > kMaxThreads)
    return Invalid("--threads must be from 0 to ", kMaxThreads);
  return threads > 0 ? threads : AvailableCores();
}

absl::StatusOr<GraphFile> ReadGraphArgument(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return Invalid("name a graph file, or - for standard input");
  if (arguments.size() > 1) return Invalid("name one graph file, not ", arguments.size());
  return ReadGraph(arguments[0], ReadOptionsFromFlags());
}

}  // namespace kstep
