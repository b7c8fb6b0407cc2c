// Working out, from a table's first rows, where its edges start and which columns hold them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/problem_file.h"
#include "common/formats/rows.h"
#include "common/formats/weights.h"

namespace kstep {

// What parts the columns of `text`: ',', ';', '\t', '|', or ' ' for blanks. `format` is the one
// that the file's name gives, if any.
char FindSeparator(absl::string_view text, Format format);

// What a column's heading means.
enum class Role {
  kUnknown,
  kSource,
  kTarget,
  kWeight,
  kQuantity,  // Such as "cost": the weight, if no other column holds numbers.
  kRemark,    // Such as Gephi's "Type" and "Label".
  kRowNumber,
};

Role RoleOf(absl::string_view heading);

// Whether two headings differ only as "u" and "v", or "node1" and "node2", do.
bool ArePaired(absl::string_view first, absl::string_view second);

// Whether the row's words alone show it to be a header.
bool HasKnownHeadings(const SampleRow& row, const ReadOptions& options = {});

// A table's first rows, sorted into their kinds.
struct TableHead {
  std::vector<SampleRow> titles;
  std::optional<SampleRow> header;  // From a row, or from a comment just above the first edge.
  std::vector<SampleRow> body;
};

absl::StatusOr<TableHead> FindHeader(absl::string_view text, char separator,
                                     const ReadOptions& options);

inline constexpr char kQuoteBlanks[] =
    "; if names have blanks, put them in double quotes, or part the columns by tabs or commas";

struct Columns {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> weight;
  bool attributes = false;  // Whether `weight` holds NetworkX's dictionaries.
  size_t width = 2;         // Every row has this many cells, and any more are empty.
  std::vector<std::string> notes;
};

absl::StatusOr<Columns> ChooseColumns(const TableHead& head, char separator,
                                      const ReadOptions& options);

}  // namespace kstep
