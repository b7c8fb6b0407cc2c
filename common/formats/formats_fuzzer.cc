// libFuzzer's entry to every reader. The first two bytes choose the options.
#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "common/base/lines.h"
#include "common/formats/partition.h"
#include "common/formats/problem_file.h"

namespace kstep {
namespace {

void CheckGraph(const ProblemFile& file) {
  const Graph& graph = file.problem.graph();
  KSTEP_CHECK(file.names.size() == graph.vertices());
  if (graph.vertices() > 1000) return;
  Sides sides;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const auto neighbors = graph.neighbors(v);
    KSTEP_CHECK(std::ranges::adjacent_find(neighbors, std::greater_equal()) == neighbors.end());
    KSTEP_CHECK(!std::ranges::binary_search(neighbors, v));
    for (const double weight : graph.weights(v)) KSTEP_CHECK(std::isfinite(weight));
    sides.push_back(v % 3 == 0);
  }
  const auto read =
      ParsePartition(FormatPartition(file.problem, file.names, {&sides, 1}), "p", file.names);
  KSTEP_CHECK(read.ok() && *read == sides);
}

void Fuzz(uint8_t a, uint8_t b, absl::string_view bytes) {
  const absl::StatusOr<std::string> text = CleanText(std::string(bytes));
  if (!text.ok()) return;
  ReadOptions options = {.format = Format(a % 11),
                         .duplicates = Duplicates(a / 11 % 5),
                         .weight_column = std::array{"", "3", "none", "cost"}[b % 4],
                         .header = Header(b / 4 % 3)};
  if (a / 55 % 4 > 0) options.problem = ProblemKind(a / 55 % 4 - 1);
  if (b / 12 % 4 == 3) options.vertex_columns = {"2", "source"};
  const auto file = ParseProblem(*text, std::array{"g", "g.csv", "g.tsv", "g.el"}[b / 64], options);
  if (file.ok()) CheckGraph(*file);
  KSTEP_CHECK(!absl::StrContains(file.status().message(), '\n'));
  ParsePartition(*text, "p", VertexNames::Counting(1, 3), a % 2).IgnoreError();
}

}  // namespace
}  // namespace kstep

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size >= 2) kstep::Fuzz(data[0], data[1], {reinterpret_cast<const char*>(data) + 2, size - 2});
  return 0;
}
