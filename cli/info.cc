// `kstep info`: what a graph file holds, and what reading it dropped or merged.
#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/str_format.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "common/base/names.h"
#include "common/base/status.h"

namespace kstep {
namespace {

Json Describe(const GraphFile& file) {
  const Graph& graph = file.graph;
  long double total = 0;
  double lightest = INFINITY, heaviest = -INFINITY;
  graph.ForEachEdge([&](Vertex, Vertex, double weight) {
    total += weight;
    lightest = std::min(lightest, weight);
    heaviest = std::max(heaviest, weight);
  });
  uint32_t isolated = 0, max_degree = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    isolated += graph.degree(v) == 0;
    max_degree = std::max(max_degree, graph.degree(v));
  }
  return {{"format", AbslUnparseFlag(file.format)},
          {"vertices", graph.vertices()},
          {"edges", graph.edges()},
          {"total_weight", Number(total)},
          {"min_weight", graph.edges() > 0 ? Number(lightest) : Json()},
          {"max_weight", graph.edges() > 0 ? Number(heaviest) : Json()},
          {"max_degree", max_degree},
          {"isolated_vertices", isolated},
          {"self_loops_dropped", file.simplified.loops},
          {"edges_listed_both_ways", file.simplified.mirrored},
          {"duplicates_merged", file.simplified.merged},
          {"notes", file.notes}};
}

void PrintRow(std::string name, const Json& value) {
  std::ranges::replace(name, '_', ' ');
  std::cout << absl::StrFormat("%-23s %s\n", name,
                               value.is_string() ? value.get<std::string>() : value.dump());
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const GraphFile file, ReadGraphArgument(arguments));
  const Json description = Describe(file);
  if (absl::GetFlag(FLAGS_json)) {
    std::cout << description.dump() << "\n";
    return absl::OkStatus();
  }
  for (const auto& item : description.items()) {
    if (!item.value().is_null() && !item.value().is_array()) PrintRow(item.key(), item.value());
  }
  for (const std::string& note : file.notes) PrintRow("note", note);
  return absl::OkStatus();
}

}  // namespace

Command InfoCommand() {
  return {.name = "info",
          .summary = "Say what a graph file holds",
          .usage = {.synopsis = "kstep info GRAPH [FLAGS]",
                    .about = "Says what was read from GRAPH, and what was dropped or merged. GRAPH "
                             "may be gzipped, or - for\nstandard input.",
                    .groups = {{"Output", {"json"}}, GraphFileFlags()},
                    .example = "kstep info edges.csv --duplicates=sum --json"},
          .run = Run};
}

}  // namespace kstep
