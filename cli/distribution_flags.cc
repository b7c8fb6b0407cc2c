#include "cli/distribution_flags.h"

#include <algorithm>

#include "absl/flags/flag.h"
#include "common/base/status.h"
#include "common/formats/graph_flags.h"

ABSL_FLAG(int64_t, count, 1000, "How many states to draw");
ABSL_FLAG(kstep::List<kstep::Family>, family, kstep::GraphDistribution().families,
          kstep::kFamilyHelp);
ABSL_FLAG(kstep::Range<int>, nodes, kstep::GraphDistribution().nodes, kstep::kNodesHelp);
ABSL_FLAG(kstep::Range<double>, p, kstep::GraphDistribution().p, kstep::kProbabilityHelp);
ABSL_FLAG(kstep::Range<double>, degree, kstep::GraphDistribution().degree, kstep::kDegreeHelp);
ABSL_FLAG(kstep::List<kstep::Weights>, weights, kstep::GraphDistribution().weights,
          kstep::kWeightsHelp);

namespace kstep {
namespace {

constexpr int64_t kMaxCount = 1'000'000'000;
constexpr int kMaxNodes = 1'000'000;
constexpr double kMaxDegree = 1000;
constexpr int kMaxEdges = 10'000'000;

template <typename T>
absl::Status CheckRange(const char* flag, const Range<T>& range, T lowest, T highest) {
  if (range.low >= lowest && range.high <= highest) return absl::OkStatus();
  return Invalid(flag, " must be from ", lowest, " to ", highest);
}

absl::StatusOr<GraphDistribution> DistributionFromFlags() {
  const GraphDistribution given = {absl::GetFlag(FLAGS_family), absl::GetFlag(FLAGS_nodes),
                                   absl::GetFlag(FLAGS_p), absl::GetFlag(FLAGS_degree),
                                   absl::GetFlag(FLAGS_weights)};
  KSTEP_RETURN_IF_ERROR(CheckRange("--nodes", given.nodes, 1, kMaxNodes));
  KSTEP_RETURN_IF_ERROR(CheckRange("--p", given.p, 0.0, 1.0));
  KSTEP_RETURN_IF_ERROR(CheckRange("--degree", given.degree, 1.0, kMaxDegree));
  const double nodes = given.nodes.high;
  for (const Family family : given.families.items) {
    const double degree = family == Family::kErdosRenyi ? given.p.high * nodes : given.degree.high;
    if (nodes * degree / 2 > kMaxEdges) {
      return Invalid("--nodes with this --p or --degree passes the limit of ", kMaxEdges, " edges");
    }
  }
  return given;
}

}  // namespace

FlagGroup DistributionFlags() {
  return {"Random graphs", {"family", "nodes", "p", "degree", "weights"}};
}

absl::StatusOr<GraphSource> GraphSourceFromFlags(const std::vector<std::string>& files, int k) {
  GraphSource source;
  if (files.empty()) {
    KSTEP_ASSIGN_OR_RETURN(source.distribution, DistributionFromFlags());
    if (k > source.distribution.nodes.low) return Invalid("--k is more than --nodes");
    return source;
  }
  for (const std::string& flag : DistributionFlags().flags) {
    if (FlagWasGiven(flag))
      return Invalid("--", flag, " is for random graphs, not for graph files");
  }
  for (const std::string& path : files) {
    KSTEP_ASSIGN_OR_RETURN(GraphFile file, ReadGraph(path, ReadOptionsFromFlags()));
    if (k > file.graph.vertices()) return Invalid(path, ": it has fewer vertices than --k=", k);
    source.own.push_back(std::make_shared<const Graph>(std::move(file.graph)));
  }
  return source;
}

absl::StatusOr<int64_t> CountFromFlag() {
  const int64_t count = absl::GetFlag(FLAGS_count);
  KSTEP_RETURN_IF_ERROR(CheckRange<int64_t>("--count", {count}, 1, kMaxCount));
  return count;
}

}  // namespace kstep
