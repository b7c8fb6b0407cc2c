// Text files as users save them.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/base/status.h"

namespace kstep {

inline constexpr size_t kMaxTextBytes = size_t{1} << 31;

// The text of `path`, or of standard input for "-", gzipped or not. It is valid UTF-8 with no
// byte-order mark, and its lines end in LF or CRLF. Errors name the file. `check` sees the first
// bytes before anything else does.
absl::StatusOr<std::string> ReadText(
    const std::string& path, const std::function<absl::Status(absl::string_view)>& check = {});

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

}  // namespace kstep
