// Text files, and the lines, fields and numbers in them.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/base/status.h"

namespace kstep {

inline constexpr size_t kMaxTextBytes = size_t{1} << 31;

// The text of `path`, or of standard input for "-", gzipped or not. It is valid UTF-8 with no
// byte-order mark, and its lines end in LF or CRLF. Errors name the file.
absl::StatusOr<std::string> ReadText(const std::string& path);

// The same for bytes in memory.
absl::StatusOr<std::string> CleanText(std::string bytes);

// What messages call `path`.
inline std::string ShownPath(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// A user's text, made fit for a one-line message.
std::string Quoted(absl::string_view text);

template <typename... Parts>
absl::Status InvalidLine(size_t line, const Parts&... parts) {
  return Invalid("line ", line, ": ", parts...);
}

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
  absl::string_view rest() const { return rest_; }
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

}  // namespace kstep
