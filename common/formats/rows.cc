#include "common/formats/rows.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace kstep {
namespace {

// Spreadsheets and web pages also pad with no-break spaces.
absl::string_view Trim(absl::string_view text) {
  constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty()) {
    if (IsBlank(text.front())) {
      text.remove_prefix(1);
    } else if (IsBlank(text.back())) {
      text.remove_suffix(1);
    } else if (absl::StartsWith(text, kNoBreakSpace)) {
      text.remove_prefix(2);
    } else if (absl::EndsWith(text, kNoBreakSpace)) {
      text.remove_suffix(2);
    } else {
      break;
    }
  }
  return text;
}

bool Opens(char c) { return c == '(' || c == '[' || c == '{'; }
bool Closes(char c) { return c == ')' || c == ']' || c == '}'; }

// Whether `text` starts like "#tag", and not like "# remark" or "####".
bool StartsMarkedName(absl::string_view text) {
  return text.size() > 1 && IsCommentMark(text[0]) &&
         (absl::ascii_isalnum(text[1]) || !absl::ascii_isascii(text[1]) || text[1] == '_');
}

}  // namespace

std::optional<size_t> GroupEnd(absl::string_view text) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += Opens(c) - Closes(c);
    }
    if (depth <= 0 && quote == 0) return i + 1;
  }
  return std::nullopt;
}

bool Rows::Next() {
  after_gap_ = false;
  while (status_.ok() && lines_.Next()) {
    const absl::string_view line = lines_.line();
    line_ = lines_.number();
    cells_.clear();
    if (separator_ == ' ') {
      SplitAtBlanks(line);
    } else if (!IsComment(line)) {
      SplitAtSeparator(line);
    }
    if (cells_.size() > kMaxColumns) {
      status_ = InvalidLine(line_, "more columns than the limit of ", kMaxColumns);
    }
    if (!std::ranges::all_of(cells_, &absl::string_view::empty)) return status_.ok();
    after_gap_ = true;
  }
  if (status_.ok() && has_marked_name_ && marked_source_line_ != 0) {
    status_ = InvalidLine(marked_source_line_,
                          "this could be a comment or an edge, since names in this file start "
                          "with # or %; put such names in double quotes");
  }
  return false;
}

void Rows::SplitAtBlanks(absl::string_view line) {
  bool groups_close = true;
  for (const char* at = line.begin(); cells_.size() <= kMaxColumns;) {
    while (at != line.end() && IsBlank(*at)) ++at;
    if (at == line.end()) return;
    const absl::string_view rest(at, line.end() - at);
    if (IsCommentMark(*at)) {
      if (cells_.empty()) IsComment(rest);
      if (cells_.size() != 1 || !StartsMarkedName(rest)) return;
      has_marked_name_ = true;
    }
    if (groups_close && (*at == '"' || Opens(*at))) {
      const std::optional<size_t> end = GroupEnd(rest);
      groups_close = end.has_value();
      at += end.value_or(0);
    }
    while (at != line.end() && !IsBlank(*at)) ++at;
    absl::string_view cell(rest.begin(), at - rest.begin());
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"') {
      cell = Trim(cell.substr(1, cell.size() - 2));
    }
    cells_.push_back(absl::ascii_isascii(rest[0] | at[-1]) ? cell : Trim(cell));
  }
}

// CSV has no comments of its own, so there "#tag,bob" is a row, while "# remark" and "#1,2" are
// not.
bool Rows::IsComment(absl::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  if (line.empty() || !IsCommentMark(line[0])) return false;
  if (separator_ == ' ') {
    if (StartsMarkedName(line)) {
      if (marked_source_line_ == 0) marked_source_line_ = line_;
      const size_t second = line.find_first_not_of(" \t", line.find_first_of(" \t"));
      has_marked_name_ |= second != line.npos && StartsMarkedName(line.substr(second));
    }
  } else if (const size_t end = line.find(separator_); end != line.npos) {
    const absl::string_view second = line.substr(end + 1, line.find(separator_, end + 1) - end - 1);
    const bool numbers = ParseNumber(line.substr(1, end - 1)) && ParseNumber(Trim(second));
    if (end == 1 || (StartsMarkedName(line) && !numbers)) return false;
  }
  comment_ = line.substr(1);
  return true;
}

void Rows::SplitAtSeparator(absl::string_view line) {
  unquoted_.clear();
  for (const char* at = line.begin(); cells_.size() <= kMaxColumns; ++at) {
    const char* begin = at;
    if (at != line.end() && *at == '{' && cells_.size() == 2) {  // NetworkX's attributes.
      at += GroupEnd(line.substr(at - line.begin())).value_or(0);
    }
    while (at != line.end() && *at != separator_) ++at;
    cells_.push_back(Trim({begin, static_cast<size_t>(at - begin)}));
    if (absl::StartsWith(cells_.back(), "\"")) {
      at = Unquote();
      if (!status_.ok()) return;
      line = lines_.line();
    }
    if (at == line.end()) return;
  }
}

const char* Rows::Unquote() {
  std::string& text = unquoted_.emplace_front();
  absl::string_view rest = lines_.line().substr(cells_.back().begin() + 1 - lines_.line().begin());
  while (true) {
    const size_t quote = rest.find('"');
    if (quote == rest.npos) {
      absl::StrAppend(&text, absl::StripSuffix(rest, "\r"), "\n");
      if (!lines_.Next()) {
        status_ = InvalidLine(line_, "a quote is never closed");
        return nullptr;
      }
      rest = lines_.line();
      continue;
    }
    absl::StrAppend(&text, rest.substr(0, quote));
    rest.remove_prefix(quote + 1);
    if (!absl::ConsumePrefix(&rest, "\"")) break;
    text += '"';
  }
  const absl::string_view padding = rest.substr(0, rest.find(separator_));
  if (!Trim(padding).empty()) {
    status_ = InvalidLine(line_, "a quote is out of place; inside quotes, write one as \"\"");
  }
  cells_.back() = Trim(text);
  return padding.end();
}

std::vector<size_t> SampleRow::Filled() const {
  std::vector<size_t> filled;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i].empty()) filled.push_back(i);
  }
  return filled;
}

std::vector<SampleRow> SampleRows(absl::string_view text, char separator, absl::Status* status) {
  std::vector<SampleRow> sample;
  Rows rows(text, separator);
  for (size_t bytes = 0; sample.size() < 100 && bytes < 1 << 20 && rows.Next();) {
    for (const absl::string_view cell : rows.cells()) bytes += cell.size() + 1;
    sample.push_back({.cells = {rows.cells().begin(), rows.cells().end()},
                      .line = rows.line(),
                      .after_gap = rows.after_gap(),
                      .comment = std::string(rows.comment().substr(0, 1000))});
  }
  if (status != nullptr) *status = rows.status();
  return sample;
}

}  // namespace kstep
