// A table's separator, titles and header.
#include <algorithm>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/formats/headings.h"
#include "common/formats/layout.h"

namespace kstep {
namespace {

using Sample = std::span<const SampleRow>;

constexpr size_t kMostTitles = 20;

bool HasRole(const SampleRow& row, Role role) {
  return std::ranges::any_of(row.cells, [&](const auto& cell) { return RoleOf(cell) == role; });
}

// Whether the row's words alone show it to be a header.
bool HasKnownHeadings(const SampleRow& row, const ReadOptions& options = {}) {
  if (row.Filled().size() < 2 || std::ranges::any_of(row.cells, IsNumeric)) return false;
  const auto has = [&](const std::string& heading) {
    return !heading.empty() && heading != "none" && std::ranges::count(row.cells, heading) > 0;
  };
  if (has(options.weight_column) || std::ranges::any_of(options.vertex_columns, has)) return true;
  if (HasRole(row, Role::kSource) && HasRole(row, Role::kTarget)) return true;
  return row.Filled().size() > 2 && (HasRole(row, Role::kWeight) || HasRole(row, Role::kQuantity));
}

bool MostRows(Sample sample, auto holds) {
  return 2 * std::ranges::count_if(sample, holds) > std::ssize(sample);
}

bool ColumnIsNumeric(Sample body, size_t column) {
  return MostRows(body, [&](const SampleRow& row) { return IsNumeric(row[column]); });
}

// Whether a later row of the whole text has either of the two names in either of their columns.
bool NamesRecur(absl::string_view text, char separator, const SampleRow& row, size_t a, size_t b) {
  for (Rows rows(text, separator); rows.Next();) {
    if (rows.line() <= row.line || rows.cells().size() <= b) continue;
    for (const absl::string_view name : {rows.cells()[a], rows.cells()[b]}) {
      if (name == row[a] || name == row[b]) return true;
    }
  }
  return false;
}

// pandas heads unnamed columns 0, 1, 2.
bool CountsFromZero(const SampleRow& row) {
  size_t count = 0;
  return std::ranges::all_of(row.Filled(), [&](size_t i) { return ParseId(row[i]) == count++; });
}

// Whether `first`, whose words we do not know, is a header, judging by the rows below it.
absl::StatusOr<bool> IsHeader(const SampleRow& first, Sample body, absl::string_view text,
                              char separator) {
  const std::vector<size_t> filled = first.Filled();
  if (body.empty() || filled.size() < 2) return false;
  const size_t a = filled[0], b = filled[1];
  const bool below_are_numbers = ColumnIsNumeric(body, a) && ColumnIsNumeric(body, b);
  const bool has_number = std::ranges::any_of(
      first.cells, [](const auto& cell) { return IsNumeric(cell) || cell.starts_with('{'); });
  const bool over_row_names = a == 1 && !body[0][0].empty();
  if (over_row_names && (!has_number || CountsFromZero(first))) return true;
  if (CountsFromZero(first) && !ColumnIsNumeric(body, a) && !ColumnIsNumeric(body, b)) {
    return !NamesRecur(text, separator, first, a, b);
  }
  if (IsNumeric(first[a]) || IsNumeric(first[b]) || (has_number && !below_are_numbers) ||
      NamesRecur(text, separator, first, a, b)) {
    return false;
  }
  if (!has_number) {
    if (std::ranges::any_of(filled, [&](size_t i) { return ColumnIsNumeric(body, i); }))
      return true;
    const auto alike = [&](const SampleRow& row) {
      return row[a].size() == first[a].size() && ArePaired(first[a], first[b]) &&
             row[a].substr(0, row[a].size() - 1) == first[a].substr(0, row[a].size() - 1);
    };
    if (MostRows(body, alike)) return false;  // "a,b" over "c,d", or "n1,n2" over "n3,n4".
    if (ArePaired(first[a], first[b])) return true;
    if (separator == ' ') return false;
  }
  return InvalidLine(first.line, Quoted(first[a]), " and ", Quoted(first[b]),
                     " could be headings or an edge; pass --header=yes or --header=no");
}

// Rows above a header are titles if they have another shape, or an empty row sets them apart.
absl::Status CheckTitles(Sample titles, const SampleRow& header) {
  bool apart = header.after_gap;
  for (size_t i = titles.size(); i-- > 0 && !apart;) {
    if (titles[i].Filled().size() == header.Filled().size()) {
      return InvalidLine(header.line, "these look like headings, but line ", titles[i].line,
                         " above them looks like an edge; remove it, or pass --header=no");
    }
    apart = titles[i].after_gap;
  }
  return absl::OkStatus();
}

// SNAP and numpy.savetxt put the headings in a comment.
std::optional<SampleRow> HeaderInComment(const SampleRow& first, char separator,
                                         const ReadOptions& options) {
  std::vector<SampleRow> rows = SampleRows(first.comment, separator);
  if (rows.empty() || rows[0].Filled() != first.Filled() || !HasKnownHeadings(rows[0], options) ||
      (separator == ' ' && RoleOf(rows[0][0]) != Role::kSource &&
       !ArePaired(rows[0][0], rows[0][1]))) {
    return std::nullopt;
  }
  rows[0].line = first.line - 1;
  return rows[0];
}

}  // namespace

bool IsNumeric(absl::string_view cell) {
  return ParseNumber(absl::StrReplaceAll(cell, {{",", "."}})).has_value();
}

char FindSeparator(absl::string_view text, Format format) {
  const bool table = format == Format::kCsv || format == Format::kTsv;
  // Such lines as "1 2 0,5" and "(0, 1) (1, 1) {'a': 1, 'b': 2}" are not parted by their commas.
  const auto plainly_blanks = [](const SampleRow& row) {
    const auto whole = [](absl::string_view cell) {
      return ParseNumber(cell) || (absl::StartsWith(cell, "(") && GroupEnd(cell) == cell.size());
    };
    return (whole(row[0]) && whole(row[1])) || absl::StartsWith(row[2], "{");
  };
  const bool blanks = MostRows(SampleRows(text.substr(0, 1 << 16), ' '), plainly_blanks);

  char best = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<SampleRow> sample = SampleRows(text.substr(0, 1 << 16), separator);
    const Sample top = Sample(sample).first(std::min(sample.size(), kMostTitles));
    if (std::ranges::any_of(top, [](const auto& row) { return HasKnownHeadings(row); })) {
      return separator;
    }
    if (best == 0 && MostRows(sample, [](const auto& row) { return row.Filled().size() > 1; })) {
      // Tabs with an empty cell are a table's, whatever the cells hold.
      const bool gaps = separator == '\t' && sample[0][0].empty();
      if (!blanks || gaps || (table && separator == '\t')) best = separator;
    }
  }
  if (best != 0) return best;
  if (blanks || !table) return ' ';
  const char usual = format == Format::kCsv ? ',' : '\t';
  return absl::StrContains(text, usual) ? usual : ' ';
}

absl::StatusOr<TableHead> FindHeader(absl::string_view text, char separator,
                                     const ReadOptions& options) {
  absl::Status status;
  const std::vector<SampleRow> rows = SampleRows(text, separator, &status);
  KSTEP_RETURN_IF_ERROR(status);
  if (rows.empty()) return Invalid("the file has nothing but comments and empty lines");
  const Sample sample = rows;

  size_t start = 0;
  const size_t most = options.header == Header::kNo ? 0 : std::min(rows.size(), kMostTitles);
  while (start < most && !HasKnownHeadings(rows[start], options)) ++start;
  bool has_header = start < most;
  if (has_header) {
    KSTEP_RETURN_IF_ERROR(CheckTitles(sample.first(start), rows[start]));
  } else {
    const auto is_title = [](const SampleRow& row) {
      return row.Filled().size() == 1 && absl::StrContains(row[row.Filled()[0]], ' ');
    };
    for (start = 0; start + 1 < rows.size() && start < kMostTitles && is_title(rows[start]);)
      ++start;
    has_header = options.header == Header::kYes;
    if (options.header == Header::kAuto) {
      KSTEP_ASSIGN_OR_RETURN(has_header,
                             IsHeader(rows[start], sample.subspan(start + 1), text, separator));
    }
  }
  return TableHead{
      .titles = {rows.begin(), rows.begin() + start},
      .header = has_header ? rows[start] : HeaderInComment(rows[start], separator, options),
      .body = {rows.begin() + start + has_header, rows.end()}};
}

}  // namespace kstep
