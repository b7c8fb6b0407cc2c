#include "common/formats/graph_flags.h"

#include "absl/flags/flag.h"
#include "common/base/names.h"

ABSL_FLAG(kstep::Format, format, kstep::Format::kAuto,
          "gset, dimacs, mtx, metis, edgelist, csv or tsv; auto goes by the name and first lines");
ABSL_FLAG(kstep::Duplicates, duplicates, kstep::Duplicates::kRefuse,
          "For an edge listed again, other than once each way with one weight: refuse, sum, first "
          "or max; sum_all adds up even those");
ABSL_FLAG(std::string, weight_column, "",
          "The heading, number or NetworkX attribute of the weights; none makes every weight 1");
ABSL_FLAG(std::vector<std::string>, vertex_columns, {},
          "The headings or numbers of the two columns that hold an edge's ends, as in from,to");
ABSL_FLAG(kstep::Header, header, kstep::Header::kAuto,
          "Whether a table's first row holds headings: yes, no or auto");

namespace kstep {

FlagGroup GraphFileFlags() {
  return {"Graph files", {"format", "duplicates", "weight_column", "vertex_columns", "header"}};
}

ReadOptions ReadOptionsFromFlags() {
  return {.format = absl::GetFlag(FLAGS_format),
          .duplicates = absl::GetFlag(FLAGS_duplicates),
          .weight_column = absl::GetFlag(FLAGS_weight_column),
          .vertex_columns = absl::GetFlag(FLAGS_vertex_columns),
          .header = absl::GetFlag(FLAGS_header)};
}

}  // namespace kstep
