// A table's separator, titles and header, and what its headings mean.
#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/formats/table_head.h"

namespace kstep {
namespace {

using Sample = std::span<const SampleRow>;

constexpr size_t kMostTitles = 20;

// In lower case, without punctuation or a unit in brackets.
std::string Plain(absl::string_view heading) {
  std::string plain = absl::AsciiStrToLower(heading.substr(0, heading.find_first_of("([", 1)));
  std::erase_if(plain, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c); });
  return plain;
}

// "FromNodeId" becomes "from".
absl::string_view Stem(absl::string_view plain) {
  for (const char* affix : {"id", "index", "name", "label", "node", "vertex", "edge"}) {
    if (!absl::ConsumeSuffix(&plain, affix)) absl::ConsumePrefix(&plain, affix);
  }
  return plain;
}

bool Among(absl::string_view word, std::initializer_list<absl::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool MostRows(Sample sample, auto holds) {
  return 2 * std::ranges::count_if(sample, holds) > std::ssize(sample);
}

// Such lines as "1 2 0,5", "a b 0,5" and "(0, 1) (1, 1) {'a': 1, 'b': 2}" are not parted by their
// commas.
bool IsPartedByBlanks(const SampleRow& row) {
  const auto whole = [](absl::string_view cell) {
    return ParseNumber(cell) || (absl::StartsWith(cell, "(") && absl::EndsWith(cell, ")"));
  };
  const auto marked = [&](size_t i) { return row[i].find_first_of(",;|") != row[i].npos; };
  return (whole(row[0]) && whole(row[1])) ||
         (!marked(0) && !marked(1) && marked(2) && IsNumeric(row[2])) ||
         absl::StartsWith(row[2], "{");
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

// What is left of a name when its digits are gone; of a single letter, its half of the alphabet.
std::string Letters(absl::string_view name) {
  std::string stem(name.size() != 1 ? name : absl::ascii_tolower(name[0]) < 'n' ? "a" : "z");
  std::erase_if(stem, absl::ascii_isdigit);
  return stem;
}

// Whether `first`, whose words we do not know, is a header, judging by the rows below it.
absl::StatusOr<bool> IsHeader(const SampleRow& first, Sample body, absl::string_view text,
                              char separator) {
  const std::vector<size_t> filled = first.Filled();
  if (body.empty() || filled.size() < 2) return false;
  const size_t a = filled[0], b = filled[1];
  const bool has_number = std::ranges::any_of(
      first.cells, [](const auto& cell) { return IsNumeric(cell) || cell.starts_with('{'); });
  const bool over_row_names = a == 1 && !body[0][0].empty();
  if (over_row_names && (!has_number || CountsFromZero(first))) return true;
  const auto numeric = [&](size_t i) { return ColumnIsNumeric(body, i); };
  if (has_number && (!CountsFromZero(first) || numeric(a) || numeric(b))) return false;
  if (NamesRecur(text, separator, first, a, b)) return false;
  if (has_number || std::ranges::any_of(filled, numeric)) return true;
  // Only words are left. "node1,node2" is a header over "ann,bob", but an edge over "node3,node4".
  const auto below = [&](auto holds) {
    return std::ranges::any_of(body,
                               [&](const auto& row) { return holds(row[a]) || holds(row[b]); });
  };
  const bool paired = ArePaired(first[a], first[b]), letter = first[a].size() == 1;
  const bool alike = below([&](auto name) { return Letters(name) == Letters(first[a]); });
  const bool numbered = absl::ascii_isdigit(first[a].back()) &&
                        below([](auto name) { return Letters(name) != name; });
  if (paired && !alike && !numbered && (!letter || first[a] == "u")) return true;
  if (paired && (letter ? absl::EqualsIgnoreCase(first[a], "a") : alike)) return false;
  if (separator == ' ' && (!paired || (letter && first[a] != "u"))) return false;
  return InvalidLine(first.line, Quoted(first[a]), " and ", Quoted(first[b]),
                     " could be headings or an edge; pass `header=yes` or `header=no`");
}

// Rows above a header are titles if they have another shape, or an empty row sets them apart.
absl::Status CheckTitles(Sample titles, const SampleRow& header) {
  bool apart = header.after_gap;
  for (size_t i = titles.size(); i-- > 0 && !apart;) {
    if (titles[i].Filled().size() == header.Filled().size()) {
      return InvalidLine(header.line, "these look like headings, but line ", titles[i].line,
                         " above them looks like an edge; remove it, or pass `header=no`");
    }
    apart = titles[i].after_gap;
  }
  return absl::OkStatus();
}

size_t CountTitles(Sample rows, auto is_title) {
  size_t count = 0;
  while (count + 1 < rows.size() && count < kMostTitles && is_title(rows[count])) ++count;
  return count;
}

absl::StatusOr<std::optional<size_t>> FindHeaderRow(Sample rows, absl::string_view text,
                                                    char separator, const ReadOptions& options) {
  if (options.header == Header::kNo) return std::nullopt;
  for (size_t i = 0; i < std::min(rows.size(), kMostTitles); ++i) {
    if (!HasKnownHeadings(rows[i], options)) continue;
    KSTEP_RETURN_IF_ERROR(CheckTitles(rows.first(i), rows[i]));
    return i;
  }
  // A heading may be empty, so only a row with fewer cells, or a lone one, is surely no header.
  const size_t start = CountTitles(rows, [&](const SampleRow& row) {
    const bool narrow = row.Filled().size() == 1 ||
                        (separator != ' ' && row.cells.size() < rows.back().Filled().size());
    return narrow && !IsNumeric(row[0]);
  });
  if (options.header == Header::kYes) return start;
  KSTEP_ASSIGN_OR_RETURN(const bool is_header,
                         IsHeader(rows[start], rows.subspan(start + 1), text, separator));
  return is_header ? std::optional(start) : std::nullopt;
}

// R's write.table numbers the rows from 1, and gives that column no heading.
bool HasUnheadedRowNumbers(const TableHead& head) {
  size_t number = 0;
  return !head.body.empty() && RoleOf(head.header->cells.back()) != Role::kTarget &&
         std::ranges::all_of(head.body, [&](const SampleRow& row) {
           return row.cells.size() == head.header->cells.size() + 1 && ParseId(row[0]) == ++number;
         });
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

Role RoleOf(absl::string_view heading) {
  const std::string plain = Plain(heading);
  const absl::string_view stem = Stem(plain);
  if (heading == "#" || absl::StartsWith(heading, "Unnamed: 0")) return Role::kRowNumber;
  if (Among(stem, {"source", "src", "from", "origin", "sender"})) return Role::kSource;
  if (Among(stem, {"target", "tgt", "dst", "dest", "destination", "to", "receiver", "recipient"})) {
    return Role::kTarget;
  }
  if (Among(stem, {"weight", "weights", "wt", "w"})) return Role::kWeight;
  if (Among(stem, {"value", "cost", "capacity", "count", "strength", "score", "distance", "length",
                   "similarity", "coupling"})) {
    return Role::kQuantity;
  }
  if (Among(plain, {"id", "edgeid", "index", "key", "label", "type", "kind", "timeset", "interval",
                    "color", "colour", "note", "notes", "comment", "description"})) {
    return Role::kRemark;
  }
  return Role::kUnknown;
}

bool ArePaired(absl::string_view first, absl::string_view second) {
  constexpr std::pair<absl::string_view, absl::string_view> kEndings[] = {
      {"1", "2"},        {"0", "1"},       {"a", "b"},       {"u", "v"},
      {"i", "j"},        {"x", "y"},       {"start", "end"}, {"row", "col"},
      {"row", "column"}, {"head", "tail"}, {"tail", "head"}, {"parent", "child"}};
  const std::string plain_first = Plain(first), plain_second = Plain(second);
  return std::ranges::any_of(kEndings, [&](const auto& endings) {
    absl::string_view a = Stem(plain_first), b = Stem(plain_second);
    return absl::ConsumeSuffix(&a, endings.first) && absl::ConsumeSuffix(&b, endings.second) &&
           a == b;
  });
}

bool HasKnownHeadings(const SampleRow& row, const ReadOptions& options) {
  if (row.Filled().size() < 2 || std::ranges::any_of(row.cells, IsNumeric)) return false;
  const auto has = [&](const std::string& heading) {
    return !heading.empty() && heading != "none" && std::ranges::count(row.cells, heading) > 0;
  };
  if (has(options.weight_column) || std::ranges::any_of(options.vertex_columns, has)) return true;
  const auto heads = [&](Role role) { return std::ranges::count(row.cells, role, RoleOf) > 0; };
  if (heads(Role::kSource) && heads(Role::kTarget)) return true;
  return row.Filled().size() > 2 && (heads(Role::kWeight) || heads(Role::kQuantity));
}

char FindSeparator(absl::string_view text, Format format) {
  const bool table = format == Format::kCsv || format == Format::kTsv;
  const bool blanks = MostRows(SampleRows(text, ' '), IsPartedByBlanks);
  char best = ' ';
  ptrdiff_t best_fit = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<SampleRow> sample = SampleRows(text, separator);
    const Sample top = Sample(sample).first(std::min(sample.size(), kMostTitles));
    if (std::ranges::any_of(top, [](const auto& row) { return HasKnownHeadings(row); })) {
      return separator;
    }
    if (!MostRows(sample, [](const auto& row) { return row.Filled().size() > 1; })) continue;
    // Blanks would hide the empty cells between tabs.
    if (blanks &&
        !(separator == '\t' && (table || sample[0][0].empty() || !IsNumeric(sample.back()[0]))))
      continue;
    // Decimal commas fit every row too, but leave the true separator inside the names.
    const SampleRow& last = sample.back();
    const ptrdiff_t fit = std::ranges::count(sample, last.cells.size(),
                                             [](const auto& row) { return row.cells.size(); });
    if (best == ' ' || (fit > best_fit && !absl::StrContains(last[0], best))) {
      best = separator;
      best_fit = fit;
    }
  }
  const char usual = format == Format::kCsv ? ',' : '\t';
  return best == ' ' && table && !blanks && absl::StrContains(text, usual) ? usual : best;
}

absl::StatusOr<TableHead> FindHeader(absl::string_view text, char separator,
                                     const ReadOptions& options) {
  absl::Status status;
  const std::vector<SampleRow> rows = SampleRows(text, separator, &status);
  KSTEP_RETURN_IF_ERROR(status);
  if (rows.empty()) return Invalid("the file has nothing but comments and empty lines");
  KSTEP_ASSIGN_OR_RETURN(const std::optional<size_t> header,
                         FindHeaderRow(rows, text, separator, options));
  const size_t start = header ? *header : CountTitles(rows, std::mem_fn(&SampleRow::IsPhrase));
  TableHead head{.titles = {rows.begin(), rows.begin() + start},
                 .header = header ? rows[start] : HeaderInComment(rows[start], separator, options),
                 .body = {rows.begin() + start + header.has_value(), rows.end()}};
  if (header && separator == ' ' && HasUnheadedRowNumbers(head)) {
    head.header->cells.emplace(head.header->cells.begin());
  }
  return head;
}

}  // namespace kstep
