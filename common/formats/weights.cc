#include "common/formats/weights.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/base/lines.h"
#include "common/formats/rows.h"

namespace kstep {
namespace {

// The cell without its marks between thousands, if it has the shape of 1,234 or 12,345,678.9.
std::optional<std::string> WithoutThousands(absl::string_view cell, char thousands) {
  const size_t first = cell.find_first_not_of("+-"), at = cell.find(thousands);
  if (at == cell.npos || at == first || at > first + 3 || cell[first] == '0') return std::nullopt;
  std::string plain(cell.substr(0, at));
  for (cell.remove_prefix(at); cell.size() >= 4 && cell[0] == thousands; cell.remove_prefix(4)) {
    absl::StrAppend(&plain, cell.substr(1, 3));
  }
  if (!ParseCount(plain.substr(first))) return std::nullopt;
  if (cell.empty()) return plain;
  if (cell[0] != (thousands == '.' ? ',' : '.') || !ParseCount(cell.substr(1))) return std::nullopt;
  return absl::StrCat(plain, cell);
}

// Takes the text up to the first `end` that is outside quotes and brackets, and drops that end.
absl::string_view TakeUntil(absl::string_view& text, char end) {
  size_t at = 0;
  while (at < text.size() && text[at] != end) at += GroupEnd(text.substr(at)).value_or(text.size());
  const absl::string_view taken = text.substr(0, at);
  text.remove_prefix(std::min(at + 1, text.size()));
  return absl::StripAsciiWhitespace(taken);
}

// The 2 in '2', "2" or np.float64(2).
absl::string_view Unwrap(absl::string_view text) {
  if (absl::StartsWith(text, "np.") && absl::ConsumeSuffix(&text, ")")) {
    text.remove_prefix(text.find('(') + 1);
  }
  if (text.size() > 1 && text[0] == text.back() && (text[0] == '\'' || text[0] == '"')) {
    return text.substr(1, text.size() - 2);
  }
  return text;
}

}  // namespace

bool IsNumeric(absl::string_view cell) {
  double weight = 0;
  const auto reads = [&](char mark) { return WeightCells(',', mark).Parse(cell, 0, weight).ok(); };
  return reads(',') || reads('.');
}

absl::Status WeightCells::Parse(absl::string_view cell, uint32_t line, double& weight) {
  if (absl::StartsWith(cell, "\u2212")) {  // The minus sign of typeset tables and some locales.
    return Parse(absl::StrCat("-", cell.substr(3)), line, weight);
  }
  if (const auto plain = thousands_ ? WithoutThousands(cell, thousands_) : std::nullopt) {
    proves_thousands_ |= cell.size() > cell.find(thousands_) + 4;
    return Parse(*plain, line, weight);
  }
  const size_t at =
      std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; }) - cell.begin();
  if (at == cell.size()) return ParseWeight(cell, line, weight);
  const char mark = cell[at];
  const std::optional<double> number =
      mark == '.' ? ParseNumber(cell) : ParseNumber(absl::StrReplaceAll(cell, {{",", "."}}));
  doubts_marks_ = !number || (mark_ != 0 && mark != mark_);
  if (!number || mark == thousands_) return BadWeight(line, cell);
  weight = *number;
  if (mark_ == 0) {
    mark_ = mark;
    first_marked_ = std::string(cell);
    first_marked_line_ = line;
  }
  if (mark != mark_) {
    return InvalidLine(line, "the weight ", Quoted(cell), " has another decimal mark than ",
                       Quoted(first_marked_), " on line ", first_marked_line_,
                       "; write all weights the same way");
  }
  mark_is_decimal_ =
      mark_is_decimal_ || mark == usual_mark_ || thousands_ || !WithoutThousands(cell, mark);
  return absl::OkStatus();
}

absl::Status WeightCells::Finish() const {
  if (mark_ == 0 || mark_is_decimal_) return absl::OkStatus();
  return InvalidLine(first_marked_line_, "the mark in the weight ", Quoted(first_marked_),
                     " could part thousands or decimals; write weights with a decimal ",
                     usual_mark_ == ',' ? "comma" : "point", ", and no mark between thousands");
}

absl::Status ReadWeights(char separator, absl::FunctionRef<absl::Status(WeightCells&)> read) {
  WeightCells plain(separator, 0);
  absl::Status status = read(plain);
  for (const char thousands : {',', '.'}) {
    if (status.ok() || !plain.doubts_marks()) break;
    WeightCells grouped(separator, thousands);
    absl::Status again = read(grouped);
    if (grouped.proves_thousands()) return again;
  }
  return status;
}

absl::Status WeightAttributes::Parse(absl::string_view cell, uint32_t line, double& weight) {
  absl::string_view items = cell;
  if (!absl::ConsumePrefix(&items, "{") || !absl::ConsumeSuffix(&items, "}")) {
    return InvalidLine(line, "expected attributes such as {'weight': 2}, not ", Quoted(cell));
  }
  weight = 1;
  while (!items.empty()) {
    const absl::string_view key = Unwrap(TakeUntil(items, ':'));
    const absl::string_view value = Unwrap(TakeUntil(items, ','));
    const std::optional<double> number = ParseNumber(value);
    if (asked_.empty() ? absl::EqualsIgnoreCase(key, "weight") : key == asked_) {
      if (!number) return BadWeight(line, value);
      weight = *number;
      found_ = true;
    } else if (number && other_key_line_ == 0) {
      other_key_ = std::string(key);
      other_key_line_ = line;
    }
  }
  return absl::OkStatus();
}

absl::Status WeightAttributes::Finish() const {
  if (found_) return absl::OkStatus();
  if (!asked_.empty())
    return Invalid("`weight_column` names no edge's attribute: ", Quoted(asked_));
  if (other_key_line_ == 0) return absl::OkStatus();
  return InvalidLine(other_key_line_, "no edge has a \"weight\", but ", Quoted(other_key_),
                     " could be one; pass `weight_column` with an attribute or none");
}

}  // namespace kstep
