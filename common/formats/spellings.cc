// Names that differ as bytes, and yet are one name to whoever wrote the file.
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/base/lines.h"
#include "common/formats/listing.h"
#include "common/formats/numbering.h"

namespace kstep {
namespace {

// With composed accents, plain spaces and nothing invisible.
std::string PlainText(const std::string& name) {
  if (std::ranges::all_of(name, absl::ascii_isascii)) return name;
  const std::string spaced =
      absl::StrReplaceAll(name, {{"\u00a0", " "}, {"\u202f", " "}, {"\u200b", ""}, {"\ufeff", ""}});
  utf8proc_uint8_t* composed =
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(spaced.c_str()));
  const std::string plain = composed ? reinterpret_cast<const char*>(composed) : name;
  std::free(composed);
  return plain;
}

// pandas writes a column of whole numbers as 1.0, 2.0 once it has had a gap.
std::string PlainNumber(const std::string& name) {
  if (name.find_first_of(".eE") == name.npos) return name;
  const double number = *ParseNumber(name);
  if (std::abs(number) >= 0x1p53 || number != std::trunc(number)) return name;
  return absl::StrCat(static_cast<int64_t>(number));
}

}  // namespace

void MergeSpellings(Listing& listing) {
  const VertexNames& names = listing.names;
  bool numeric = true;
  for (Vertex v = 0; numeric && v < names.size(); ++v) numeric = ParseNumber(names[v]).has_value();

  std::optional<VertexIndex> index;
  absl::flat_hash_map<std::string, Vertex> first_with_plain;
  absl::flat_hash_map<Vertex, Vertex> same_as;
  for (Vertex v = 0; v < names.size(); ++v) {
    const std::string name = names[v], plain = numeric ? PlainNumber(name) : PlainText(name);
    if (plain == name) continue;
    if (!index) index.emplace(names);
    const Vertex kept =
        index->Find(plain).value_or(first_with_plain.emplace(plain, v).first->second);
    if (kept == v) continue;
    if (same_as.empty()) {
      listing.notes.push_back(absl::StrCat("took names that differ only in spelling, such as ",
                                           Quoted(name), " and ", Quoted(names[kept]), ", as one"));
    }
    same_as[v] = kept;
  }
  if (same_as.empty()) return;

  Listing merged{.format = listing.format, .kind = listing.kind, .notes = listing.notes};
  Numbering numbering(merged, listing.edges.size());
  const auto name = [&](Vertex v) { return names[same_as.contains(v) ? same_as[v] : v]; };
  for (size_t i = 0; i < listing.edges.size(); ++i) {
    const Edge& edge = listing.edges[i];
    numbering.AddEdge(name(edge.u), name(edge.v), edge.weight, listing.lines[i]).IgnoreError();
  }
  numbering.Finish();
  listing = std::move(merged);
}

}  // namespace kstep
