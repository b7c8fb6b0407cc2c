#include "cli/solution_output.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/json.h"
#include "common/base/names.h"

namespace kstep {
namespace {

std::string Count(size_t count, absl::string_view one, absl::string_view many = "") {
  return absl::StrCat(count, " ",
                      count == 1     ? std::string(one)
                      : many.empty() ? absl::StrCat(one, "s")
                                     : std::string(many));
}

std::string Describe(const ProblemFile& file) {
  const Problem& problem = file.problem;
  const size_t edges = problem.graph().edges() + file.zero_edges.size();
  std::string text =
      problem.maximizes()
          ? absl::StrCat("Max-Cut, ", Count(problem.variables(), "vertex", "vertices"), " and ",
                         Count(edges, "edge"))
          : absl::StrCat(problem.kind() == ProblemKind::kQubo ? "QUBO, " : "Ising, ",
                         Count(problem.variables(), "variable"), " and ", Count(edges, "coupling"));
  if (file.posed_on) {
    text = absl::StrCat(file.type.name(), " on ", Count(problem.variables(), "vertex", "vertices"),
                        " and ", Count(file.posed_on->edges(), "edge"), ", as a ",
                        AbslUnparseFlag(problem.kind()));
  }
  if (const size_t loops = file.simplified.loops)
    absl::StrAppend(&text, "; dropped ", Count(loops, "self-loop"));
  if (const size_t merged = file.simplified.merged)
    absl::StrAppend(&text, "; merged ", Count(merged, "repeat"));
  for (const std::string& note : file.notes) {
    if (!note.starts_with("took vertices")) absl::StrAppend(&text, "; ", note);
  }
  return text;
}

// Written directly: a JSON object of millions of members is slow and large.
void AppendValues(const ProblemFile& file, const Sides& sides, std::string& text) {
  for (const auto& [name, value] : file.Measure(sides)) {
    absl::StrAppend(&text, ",\"", name, "\":", Number(value).dump());
  }
  text += file.problem.maximizes() ? ",\"sides\":{" : ",\"values\":{";
  for (Vertex v = 0; v < sides.size(); ++v) {
    absl::StrAppend(&text, v > 0 ? "," : "", Json(file.names[v]).dump(), ":",
                    file.problem.ValueOf(sides[v]));
  }
  text += '}';
}

}  // namespace

std::string SolutionSummary(const ProblemFile& file, const Solution& solution) {
  const Problem& problem = file.problem;
  std::string text;
  const auto row = [&](const char* name, const auto&... parts) {
    absl::StrAppendFormat(&text, "%-9s %s\n", name, absl::StrCat(parts...));
  };
  const size_t ones = std::ranges::count(solution.sides(), 1), zeros = problem.variables() - ones;
  for (const auto& [name, value] : file.Measure(solution.sides())) {
    row(name.c_str(), Number(value).dump());
  }
  row(ObjectiveName(problem), Number(solution.objective()).dump());
  if (problem.maximizes()) {
    row("sides", zeros, " and ", ones, " vertices");
  } else {
    row("values", zeros, " at ", problem.ValueOf(0), " and ", ones, " at 1");
  }
  if (solution.samples.size() > 1) {
    row("samples", solution.samples.size(), ", the last with ", ObjectiveName(problem), " ",
        Number(solution.objectives.back()).dump());
  }
  row("problem", Describe(file));
  row("method", AbslUnparseFlag(solution.method), ", ", Count(solution.steps, "step"),
      absl::StrFormat(" in %.3f s on ", solution.seconds), Count(solution.threads, "thread"));
  row("ended by", AbslUnparseFlag(solution.ending));
  return text;
}

std::string SolutionJson(const ProblemFile& file, const Solution& solution, bool with_samples) {
  const char* const name = ObjectiveName(file.problem);
  std::string text = Json{{name, Number(solution.objective())},
                          {"problem", AbslUnparseFlag(file.type)},
                          {"self_loops_dropped", file.simplified.loops},
                          {"method", AbslUnparseFlag(solution.method)},
                          {"seconds", solution.seconds},
                          {"steps", solution.steps},
                          {"threads", solution.threads},
                          {"ended_by", AbslUnparseFlag(solution.ending)}}
                         .dump();
  text.pop_back();
  AppendValues(file, solution.sides(), text);
  for (size_t i = 0; with_samples && i < solution.samples.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? ",\"samples\":[" : ",", "{\"", name,
                    "\":", Number(solution.objectives[i]).dump());
    AppendValues(file, solution.samples[i], text);
    text += i + 1 == solution.samples.size() ? "}]" : "}";
  }
  return text + "}\n";
}

}  // namespace kstep
