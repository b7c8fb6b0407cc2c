// `kstep label`: the best sets of k flips, for a file of queries or for one cut of a graph.
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/query_flags.h"
#include "common/base/lines.h"
#include "common/base/status.h"
#include "kstep/v1/oracle.pb.h"
#include "nlohmann/json.hpp"

ABSL_FLAG(bool, move_values, false, "Give each vertex the best value of a set that contains it");

namespace kstep {
namespace {

absl::Status LabelQueries(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const QueryFile file, QueryFileFromFlags(arguments));
  return file.PrintAnswers([](Query query, const StopCheck& stop) -> absl::StatusOr<std::string> {
    query.with_move_values |= absl::GetFlag(FLAGS_move_values);
    Label label;
    KSTEP_RETURN_IF_ERROR(FindLabel(query, &label, stop));
    v1::Label proto;
    ToProto(label, &proto);
    return JsonLine(proto);
  });
}

std::vector<std::string> Named(const std::vector<Vertex>& vertices, const VertexNames& names) {
  std::vector<std::string> named;
  for (const Vertex v : vertices) named.push_back(names[v]);
  return named;
}

void PrintJson(const Label& label, const VertexNames& names) {
  nlohmann::json json = {{"improvement", label.improvement},
                         {"first_moves", Named(label.first_moves, names)},
                         {"trajectory", Named(label.trajectory, names)}};
  for (Vertex v = 0; v < label.move_values.size(); ++v) {
    json["move_values"][names[v]] = label.move_values[v];  // Null for a frozen vertex.
  }
  std::cout << json.dump() << "\n";
}

// A name with a comma is quoted, so that it does not read as two.
std::string Listed(const std::vector<Vertex>& vertices, const VertexNames& names) {
  return absl::StrJoin(Named(vertices, names), ", ", [](std::string* out, const std::string& name) {
    *out += name.find_first_of(",\"\n") == name.npos ? name : nlohmann::json(name).dump();
  });
}

void PrintSummary(const Label& label, const VertexNames& names) {
  std::cout << absl::StrFormat("improvement  %.15g\ntrajectory   %s\nfirst moves  %s\n",
                               label.improvement, Listed(label.trajectory, names),
                               Listed(label.first_moves, names));
  for (Vertex v = 0; v < label.move_values.size(); ++v) {
    std::cout << absl::StrFormat("move value   %s: %.15g\n", names[v], label.move_values[v]);
  }
}

absl::Status LabelGraph(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(NamedQuery named, NamedQueryFromFlags(arguments));
  named.query.with_move_values = absl::GetFlag(FLAGS_move_values);
  Label label;
  KSTEP_RETURN_IF_ERROR(At(ShownPath(arguments[0]), FindLabel(named.query.view(), &label)));
  (absl::GetFlag(FLAGS_json) ? PrintJson : PrintSummary)(label, named.names);
  return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& arguments) {
  return absl::GetFlag(FLAGS_queries).empty() ? LabelGraph(arguments) : LabelQueries(arguments);
}

}  // namespace

Command LabelCommand() {
  return {
      .name = "label",
      .summary = "Find the best sets of k flips, by exact search",
      .usage = {.synopsis = "kstep label --queries=FILE | FILE --sides=FILE [FLAGS]",
                .about = "Finds what the best set of k flips gains, and every vertex that is in "
                         "such a set. With --queries,\nit reads one kstep.v1.Query a line and "
                         "prints one Label a line, as protobuf JSON.",
                .groups = {{"A file of queries", {"queries", "threads"}},
                           {"One state of a problem", {"sides", "k", "exactly", "frozen"}},
                           {"Output", {"move_values", "json"}},
                           ReadingFlags()},
                .example = "kstep label edges.csv --sides=sides.csv --k=5"},
      .run = Run};
}

}  // namespace kstep
