// `kstep info`: what a problem's file holds, and what reading it dropped or merged.
#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/str_format.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/graph/sum.h"
#include "common/walk/eased.h"

namespace kstep {
namespace {

// What the walk sees in the couplings. Null if it sees nothing.
Json Constraints(const Problem& problem) {
  const EasedGraph eased(problem.graph());
  const size_t groups = eased.groups().members.size();
  if (eased.groups().permutation) return absl::StrFormat("a permutation of %d", groups);
  if (groups > 0) return absl::StrFormat("%d one-hot groups", groups);
  return eased.has_equality() ? Json("one equality") : Json();
}

Json Describe(const ProblemFile& file) {
  const Terms terms = file.Listed();
  Sum total;
  double lightest = INFINITY, heaviest = -INFINITY;
  std::vector<uint32_t> degrees(terms.variables);
  for (const auto& [u, v, weight] : terms.couplings) {
    total += weight;
    lightest = std::min(lightest, weight);
    heaviest = std::max(heaviest, weight);
    ++degrees[u];
    ++degrees[v];
  }
  const bool has_edges = !terms.couplings.empty();
  const auto linear = std::ranges::count_if(terms.linear, [](double term) { return term != 0; });
  return {{"format", AbslUnparseFlag(file.format)},
          {"problem", AbslUnparseFlag(file.type)},
          {"vertices", terms.variables},
          {"edges", terms.couplings.size()},
          {"linear_terms", file.problem.maximizes() ? Json() : Json(linear)},
          {"total_weight", Number(total.total())},
          {"min_weight", has_edges ? Number(lightest) : Json()},
          {"max_weight", has_edges ? Number(heaviest) : Json()},
          {"max_degree", has_edges ? std::ranges::max(degrees) : 0},
          {"isolated_vertices", std::ranges::count(degrees, 0)},
          {"constraints_found", Constraints(file.problem)},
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
  KSTEP_ASSIGN_OR_RETURN(const ProblemFile file, ReadProblemArgument(arguments));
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
          .summary = "Say what a problem's file holds",
          .usage = {.synopsis = "kstep info FILE [FLAGS]",
                    .about = "Says what was read from FILE, and what was dropped or merged. FILE "
                             "may be gzipped, or - for\nstandard input.",
                    .groups = {{"Output", {"json"}}, ReadingFlags()},
                    .example = "kstep info edges.csv --duplicates=sum --json"},
          .run = Run};
}

}  // namespace kstep
