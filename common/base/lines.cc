#include "common/base/lines.h"

#include <cmath>

#include "absl/strings/ascii.h"

namespace kstep {

bool Lines::NextFields(Fields& fields) {
  while (Next()) {
    SplitAtBlanks(line_, fields);
    if (!fields.empty()) return true;
  }
  return false;
}

void SplitAtBlanks(absl::string_view line, Fields& fields) {
  fields.clear();
  for (const char* at = line.begin();;) {
    while (at != line.end() && IsBlank(*at)) ++at;
    if (at == line.end() || IsCommentMark(*at)) return;
    const char* begin = at;
    while (at != line.end() && !IsBlank(*at)) ++at;
    fields.emplace_back(begin, at - begin);
  }
}

std::optional<double> ParseNumber(absl::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double number;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

absl::Status Expected(const Lines& lines, absl::string_view form) {
  return InvalidLine(lines.number(), "expected ", form, ", not ",
                     Quoted(absl::StripAsciiWhitespace(lines.line())));
}

absl::Status BadWeight(size_t line, absl::string_view text) {
  if (text.empty()) return InvalidLine(line, "the weight is missing");
  return InvalidLine(line, "the weight ", Quoted(text),
                     " is not a finite number, written like -1234.5");
}

}  // namespace kstep
