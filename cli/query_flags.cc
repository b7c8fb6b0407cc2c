#include "cli/query_flags.h"

#include "cli/flags.h"
#include "common/base/lines.h"
#include "common/base/status.h"
#include "common/evaluation/evaluate.h"
#include "common/formats/partition.h"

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

absl::StatusOr<QueryFile> QueryFileFromFlags(const std::vector<std::string>& arguments) {
  if (!arguments.empty()) return Invalid("give a graph file or --queries, not both");
  KSTEP_RETURN_IF_ERROR(RefuseUnused({"sides", "k", "exactly", "frozen", "count", "family", "nodes",
                                      "p", "degree", "weights", "problem"},
                                     "with --queries, which give their own"));
  KSTEP_RETURN_IF_ERROR(RefuseUnusedReadingFlags({}));
  KSTEP_ASSIGN_OR_RETURN(const int threads, ChooseThreads(absl::GetFlag(FLAGS_threads)));
  return ReadQueryFile(absl::GetFlag(FLAGS_queries), threads);
}

absl::StatusOr<NamedQuery> NamedQueryFromFlags(const std::vector<std::string>& arguments,
                                               const std::optional<Model>& model) {
  const std::string partition = absl::GetFlag(FLAGS_sides);
  if (partition.empty()) return Invalid("give --queries=FILE, or a graph file and --sides=FILE");
  KSTEP_RETURN_IF_ERROR(RefuseUnused({"threads"}, "on one state, which takes one thread"));
  DrawOptions task;
  if (model) KSTEP_RETURN_IF_ERROR(AdoptTask(*model, task));
  OwnedQuery query = {
      .k = FlagWasGiven("k") ? absl::GetFlag(FLAGS_k) : task.k,
      .exactly = FlagWasGiven("exactly") ? absl::GetFlag(FLAGS_exactly) : task.exactly};
  if (query.k < 1 || query.k > kMaxFlips) return Invalid("--k must be from 1 to ", kMaxFlips);
  KSTEP_ASSIGN_OR_RETURN(ProblemFile file, ReadProblemArgument(arguments));
  KSTEP_ASSIGN_OR_RETURN(query.sides, ReadPartition(partition, file.names));
  KSTEP_ASSIGN_OR_RETURN(query.frozen, FrozenFromFlag(file.names));
  query.problem = std::make_shared<const Problem>(std::move(file.problem));
  KSTEP_RETURN_IF_ERROR(At(ShownPath(arguments[0]), Check(query.view())));
  return NamedQuery{std::move(query), std::move(file.names)};
}

}  // namespace kstep
