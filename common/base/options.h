// The library's messages name an option in backticks, as `name` or `name=value`.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace kstep {

// Replaces each by spell(name, value), as an adapter's users write it, unless that gives nothing.
inline std::string SpellOptions(
    absl::string_view message,
    absl::FunctionRef<std::optional<std::string>(absl::string_view, absl::string_view)> spell) {
  std::string spelled;
  while (true) {
    const size_t open = message.find('`');
    const size_t close = open == message.npos ? open : message.find('`', open + 1);
    if (close == message.npos) return absl::StrCat(spelled, message);
    const std::pair<absl::string_view, absl::string_view> option =
        absl::StrSplit(message.substr(open + 1, close - open - 1), absl::MaxSplits('=', 1));
    const std::optional<std::string> text = spell(option.first, option.second);
    absl::StrAppend(&spelled, message.substr(0, text ? open : close), text.value_or(""));
    message.remove_prefix(close + text.has_value());
  }
}

}  // namespace kstep
