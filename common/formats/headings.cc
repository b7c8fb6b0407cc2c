#include "common/formats/headings.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace kstep {
namespace {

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

}  // namespace kstep
