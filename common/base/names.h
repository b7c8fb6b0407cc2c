// Enums, lists and ranges as users spell them in flags and as files save them.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "absl/flags/marshalling.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace kstep {

// An enum becomes a flag type when its namespace declares its names, in order of value:
//   inline auto Names(Colour) { return std::array{"red", "green"}; }
template <typename E>
concept NamedEnum = std::is_enum_v<E> && requires(E value) { Names(value); };

template <NamedEnum E>
std::string AbslUnparseFlag(E value) {
  return Names(value)[static_cast<size_t>(value)];
}

template <NamedEnum E>
bool AbslParseFlag(absl::string_view text, E* value, std::string* error) {
  const auto names = Names(E{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (text == names[i]) {
      *value = static_cast<E>(i);
      return true;
    }
  }
  *error = absl::StrCat("choose one of ", absl::StrJoin(names, ", "));
  return false;
}

// One value or several, written "a,b,c".
template <typename T>
struct List {
  std::vector<T> items;
};

template <typename T>
std::string AbslUnparseFlag(const List<T>& list) {
  return absl::StrJoin(list.items, ",",
                       [](std::string* out, const T& item) { *out += absl::UnparseFlag(item); });
}

template <typename T>
bool AbslParseFlag(absl::string_view text, List<T>* list, std::string* error) {
  list->items.clear();
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    if (!absl::ParseFlag(part, &list->items.emplace_back(), error)) return false;
  }
  return true;
}

// One number, written "20", or all from `low` to `high`, written "20..100".
template <typename T>
struct Range {
  T low{};
  T high = low;
};

template <typename T>
std::string AbslUnparseFlag(const Range<T>& range) {
  if (range.low == range.high) return absl::UnparseFlag(range.low);
  return absl::StrCat(absl::UnparseFlag(range.low), "..", absl::UnparseFlag(range.high));
}

template <typename T>
bool AbslParseFlag(absl::string_view text, Range<T>* range, std::string* error) {
  const std::vector<absl::string_view> ends = absl::StrSplit(text, "..");
  if (ends.size() <= 2 && absl::ParseFlag(ends.front(), &range->low, error) &&
      absl::ParseFlag(ends.back(), &range->high, error) && range->low <= range->high) {
    return true;
  }
  *error = "give one number, or a range as LOW..HIGH";
  return false;
}

}  // namespace kstep
