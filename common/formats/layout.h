// Working out, from a table's first rows, where its edges start and which columns hold them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/graph_file.h"
#include "common/formats/rows.h"

namespace kstep {

// What parts the columns of `text`: ',', ';', '\t', '|', or ' ' for blanks. `format` is the one
// that the file's name gives, if any.
char FindSeparator(absl::string_view text, Format format);

// A table's first rows, sorted into their kinds.
struct TableHead {
  std::vector<SampleRow> titles;
  std::optional<SampleRow> header;  // From a row, or from a comment just above the first edge.
  std::vector<SampleRow> body;
};

absl::StatusOr<TableHead> FindHeader(absl::string_view text, char separator,
                                     const ReadOptions& options);

struct Columns {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> weight;
  bool attributes = false;  // Whether `weight` holds NetworkX's dictionaries.
  size_t width = 2;         // Every row has this many cells, and any more are empty.
  std::vector<std::string> notes;
};

absl::StatusOr<Columns> ChooseColumns(const TableHead& head, const ReadOptions& options);

// Whether `cell` is a number, with a decimal point or a decimal comma.
bool IsNumeric(absl::string_view cell);

}  // namespace kstep
