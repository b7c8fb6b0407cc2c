#include "common/base/suggest.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace kstep {
namespace {

constexpr size_t kLongestName = 64;

// An edit inserts, deletes or replaces a letter, or swaps two neighbours.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector distance(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& least = distance[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                        distance[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        least = std::min(least, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance.back().back();
}

bool Abbreviates(absl::string_view word, absl::string_view name) {
  std::string initials;
  for (const absl::string_view part : absl::StrSplit(name, '_', absl::SkipEmpty())) {
    initials += part[0];
  }
  return (word.size() >= 2 && word == initials) ||
         (word.size() >= 3 && absl::StrContains(name, word));
}

}  // namespace

std::optional<std::string> Suggest(absl::string_view typed, const std::vector<std::string>& known) {
  if (typed.size() > kLongestName) return std::nullopt;
  const std::string word = absl::AsciiStrToLower(typed);
  std::optional<std::string> nearest, longer;
  size_t edits_to_beat = std::min<size_t>(word.size() / 3, 3) + 1;
  for (const std::string& name : known) {
    if (const size_t edits = EditDistance(word, name); edits < edits_to_beat) {
      nearest = name;
      edits_to_beat = edits;
    }
    if (Abbreviates(word, name) && (!longer || name.size() < longer->size())) longer = name;
  }
  return nearest ? nearest : longer;
}

}  // namespace kstep
