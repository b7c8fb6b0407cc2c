// The rows of a CSV file, or of a list whose columns are parted by blanks.
#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "common/base/lines.h"

namespace kstep {

inline constexpr size_t kMaxColumns = 10'000;

// Passes over comments and empty rows, and trims cells.
class Rows {
 public:
  // A `separator` of ' ' stands for any run of blanks outside quotes and brackets.
  Rows(absl::string_view text, char separator) : separator_(separator), lines_(text) {}
  Rows(const Rows&) = delete;

  // False at the end, or on an error that status() then gives.
  bool Next();

  // Valid until the next row is read.
  const Fields& cells() const { return cells_; }
  // Where the row starts.
  uint32_t line() const { return line_; }
  // Whether an empty row stands between this one and the last.
  bool after_gap() const { return after_gap_; }
  // The last comment so far, without its mark.
  absl::string_view comment() const { return comment_; }
  const absl::Status& status() const { return status_; }

 private:
  void SplitAtBlanks(absl::string_view line);
  void SplitAtSeparator(absl::string_view line);
  // Reads the last cell again as a quoted one (RFC 4180), which may span separators and lines.
  // Returns where it ends.
  const char* Unquote();
  bool IsComment(absl::string_view line);

  const char separator_;
  Lines lines_;
  Fields cells_;
  uint32_t line_ = 0;
  bool after_gap_ = false;
  absl::string_view comment_;
  absl::Status status_;
  std::forward_list<std::string> unquoted_;  // What the row's quoted cells point into.

  uint32_t marked_source_line_ = 0;  // A comment that could be an edge from a name such as #tag.
  bool has_marked_name_ = false;
};

struct SampleRow {
  std::vector<std::string> cells;
  uint32_t line = 0;
  bool after_gap = false;
  std::string comment;

  // Empty past the row's end.
  absl::string_view operator[](size_t column) const {
    return column < cells.size() ? absl::string_view(cells[column]) : "";
  }
  // The columns whose cells are not empty.
  std::vector<size_t> Filled() const;
  bool IsPhrase() const {
    return Filled().size() == 1 && absl::StrContains(cells[Filled()[0]], ' ');
  }
};

// The first hundred rows or megabyte, or those before an error, which is put in `status`.
std::vector<SampleRow> SampleRows(absl::string_view text, char separator,
                                  absl::Status* status = nullptr);

// Where the quoted or bracketed item at the start of `text` ends, if it does.
std::optional<size_t> GroupEnd(absl::string_view text);

}  // namespace kstep
