// The lines, fields and numbers in a text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "common/base/text_file.h"

namespace kstep {

using Fields = std::vector<absl::string_view>;

inline bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
inline bool IsCommentMark(char c) { return c == '#' || c == '%'; }

// A cursor over lines. A copy goes on from the same place.
class Lines {
 public:
  explicit Lines(absl::string_view text) : rest_(text) {}

  // Moves to the next line, if there is one.
  bool Next() {
    if (rest_.empty()) return false;
    const size_t end = std::min(rest_.find('\n'), rest_.size());
    line_ = {rest_.data(), end};
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    ++number_;
    return true;
  }

  // Moves to the next line that has fields, and splits it.
  bool NextFields(Fields& fields);

  absl::string_view line() const { return line_; }
  uint32_t number() const { return number_; }

 private:
  absl::string_view rest_;
  absl::string_view line_;
  uint32_t number_ = 0;
};

// Splits at blanks, up to a field that starts with # or %.
void SplitAtBlanks(absl::string_view line, Fields& fields);

// Digits alone.
inline std::optional<uint64_t> ParseCount(absl::string_view text) {
  uint64_t count;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return count;
}

// A count that prints as `text` again, and so can stand for it.
inline std::optional<uint64_t> ParseId(absl::string_view text) {
  if (text.size() > 1 && text[0] == '0') return std::nullopt;
  return ParseCount(text);
}

// A finite number.
std::optional<double> ParseNumber(absl::string_view text);

// The error for a weight that ParseNumber refused.
absl::Status BadWeight(size_t line, absl::string_view text);

inline absl::Status ParseWeight(absl::string_view text, size_t line, double& weight) {
  const std::optional<double> number = ParseNumber(text);
  weight = number.value_or(0);
  return number ? absl::OkStatus() : BadWeight(line, text);
}

// The error for a line that does not have this form.
absl::Status Expected(const Lines& lines, absl::string_view form);

}  // namespace kstep
