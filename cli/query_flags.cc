#include "cli/query_flags.h"

#include "cli/flags.h"
#include "common/base/status.h"
#include "common/formats/partition.h"
#include "common/formats/text.h"

ABSL_FLAG(std::vector<std::string>, frozen, {}, "Vertices that may not flip, as a,b,c");

namespace kstep {
namespace {

absl::StatusOr<std::vector<Vertex>> FrozenFromFlag(const VertexNames& names) {
  const VertexIndex index(names);
  std::vector<Vertex> frozen;
  for (const std::string& name : absl::GetFlag(FLAGS_frozen)) {
    const std::optional<Vertex> v = index.Find(name);
    if (!v) return Invalid("--frozen: the graph has no vertex ", Quoted(name));
    frozen.push_back(*v);
  }
  return frozen;
}

}  // namespace

absl::StatusOr<QueryFile> QueryFileFromFlags(const std::vector<std::string>& arguments,
                                             Crew& crew) {
  if (!arguments.empty()) return Invalid("give a graph file or --queries, not both");
  for (const char* flag :
       {"sides", "k", "exactly", "frozen", "count", "family", "nodes", "p", "degree", "weights"}) {
    if (FlagWasGiven(flag))
      return Invalid("--", flag, " does not go with --queries, which give their own");
  }
  return ReadQueryFile(absl::GetFlag(FLAGS_queries), crew);
}

absl::StatusOr<NamedQuery> GraphQueryFromFlags(const std::vector<std::string>& arguments) {
  const std::string partition = absl::GetFlag(FLAGS_sides);
  if (partition.empty()) return Invalid("give --queries=FILE, or a graph file and --sides=FILE");
  OwnedQuery query = {.exactly = absl::GetFlag(FLAGS_exactly)};
  KSTEP_ASSIGN_OR_RETURN(query.k, KFromFlag());
  KSTEP_ASSIGN_OR_RETURN(GraphFile file, ReadGraphArgument(arguments));
  KSTEP_ASSIGN_OR_RETURN(query.sides, ReadPartition(partition, file.names));
  KSTEP_ASSIGN_OR_RETURN(query.frozen, FrozenFromFlag(file.names));
  query.graph = std::make_shared<const Graph>(std::move(file.graph));
  KSTEP_RETURN_IF_ERROR(At(ShownPath(arguments[0]), Check(query.view())));
  return NamedQuery{std::move(query), std::move(file.names)};
}

}  // namespace kstep
