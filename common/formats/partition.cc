#include "common/formats/partition.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/formats/table_head.h"
#include "nlohmann/json.hpp"

namespace kstep {
namespace {

constexpr char kHeader[] = "vertex,side";
constexpr char kValuesHeader[] = "variable,value";

// A spreadsheet would run such a name, quoted or not, unless an apostrophe stands before it. A name
// that has apostrophes there already gets one more, so that taking one off always undoes it.
bool NeedsApostrophe(absl::string_view name) {
  const size_t first = name.find_first_not_of('\'');
  return first != name.npos && absl::StrContains("=+-@\t\r", name[first]) && !ParseNumber(name);
}

// 0 or 1, or -1 where the sides are spins.
std::optional<int> ParseSide(absl::string_view text) {
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  const std::optional<double> number = ParseNumber(text);
  if (number != 0 && number != 1 && number != -1) return std::nullopt;
  return *number;
}

class SideCollector {
 public:
  explicit SideCollector(const VertexNames& names)
      : names_(names), index_(names), sides_(names.size(), kFree) {}

  absl::Status Set(absl::string_view name, absl::string_view side) {
    std::optional<Vertex> v;
    if (absl::StartsWith(name, "'") && NeedsApostrophe(name)) v = index_.Find(name.substr(1));
    if (!v) v = index_.Find(name);
    if (!v) return Invalid("the graph has no vertex ", Quoted(name));
    if (sides_[*v] != kFree) return Invalid("the vertex ", Quoted(name), " is given twice");
    return Set(*v, side);
  }

  // For sides that come without names, in the order of the vertices' numbers.
  absl::Status SetNext(absl::string_view side) {
    if (next_ == sides_.size()) return Invalid("more sides than the graph's ", next_, " vertices");
    if (!ParseId(names_[next_])) {
      return Invalid("give a name with each side, since the graph's vertices are not numbered");
    }
    return Set(next_++, side);
  }

  bool Knows(absl::string_view name) const { return index_.Find(name).has_value(); }

  absl::StatusOr<Sides> Finish(bool partial) {
    const auto unset = std::ranges::find(sides_, kFree);
    if (unset == sides_.end() || (partial && next_ == 0)) return std::move(sides_);
    return Invalid("no side for ", std::ranges::count(sides_, kFree), " of the graph's ",
                   sides_.size(), " vertices, such as ", Quoted(names_[unset - sides_.begin()]));
  }

 private:
  absl::Status Set(Vertex v, absl::string_view text) {
    const std::optional<int> side = ParseSide(text);
    if (!side) return Invalid("a side is 0 or 1, or -1 or 1, not ", Quoted(text));
    if (*side != 1 && low_.value_or(*side) != *side) return Invalid("the sides mix 0 and -1");
    if (*side != 1) low_ = side;
    sides_[v] = *side == 1;
    return absl::OkStatus();
  }

  const VertexNames& names_;
  const VertexIndex index_;
  Sides sides_;
  Vertex next_ = 0;
  std::optional<int> low_;
};

absl::Status CollectJson(absl::string_view text, SideCollector& collector) {
  using Json = nlohmann::json;
  // The parser would keep the last of two equal keys, and say nothing.
  std::optional<std::string> repeated;
  absl::flat_hash_set<std::string> keys[2];
  int objects = 0;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (event == Json::parse_event_t::object_start && depth < 2) keys[depth].clear();
    if (event == Json::parse_event_t::key && depth <= 2 &&
        !keys[depth - 1].insert(parsed.get<std::string>()).second) {
      repeated = parsed.get<std::string>();
    }
    // With a callback, each object that is kept costs the parser a pass over its siblings.
    return event != Json::parse_event_t::object_start || (depth < 2 && ++objects < 100);
  };
  Json json;
  try {
    json = Json::parse(text.begin(), text.end(), watch);
  } catch (const Json::exception& error) {
    const absl::string_view message = error.what();
    return Invalid(message.substr(message.find(' ') + 1, 200));
  }
  if (repeated) return Invalid(Quoted(*repeated), " is given twice");
  const char* const key = json.contains("sides") ? "sides" : "values";
  const Json& sides = json.contains(key) && json[key].is_structured() ? json[key] : json;
  for (const auto& item : sides.items()) {
    const Json& value = item.value();
    const std::string side = value.is_structured() ? value.type_name()
                             : value.is_string()   ? value.get<std::string>()
                                                   : value.dump();
    KSTEP_RETURN_IF_ERROR(sides.is_array() ? collector.SetNext(side)
                                           : collector.Set(item.key(), side));
  }
  return absl::OkStatus();
}

// If `headings` has "side": the columns of the names, if any, and of the sides.
std::vector<size_t> HeadedColumns(const Fields& headings) {
  std::vector<size_t> names, sides;
  for (size_t i = 0; i < headings.size(); ++i) {
    const std::string heading = absl::AsciiStrToLower(headings[i]);
    if (heading == "vertex" || heading == "variable") names.assign({i});
    if (heading == "side" || (heading == "value" && std::ranges::count(headings, "side") == 0)) {
      sides.push_back(i);
    } else if (names.empty() && !heading.empty()) {
      names.push_back(i);
    }
  }
  if (sides.size() != 1) return {};
  names.push_back(sides[0]);
  return names;
}

absl::Status CollectRows(absl::string_view text, bool partial, SideCollector& collector) {
  // Our own header settles the separator, whatever the names hold.
  const bool ours = absl::StartsWith(text, kHeader) || absl::StartsWith(text, kValuesHeader);
  Rows rows(text, ours ? ',' : FindSeparator(text, Format::kAuto));
  const auto unexpected = [](uint32_t line) {
    return InvalidLine(line, "expected a vertex and its side, or the headings ", kHeader);
  };
  std::vector<size_t> columns;
  size_t width = 0;
  uint32_t last_title = 0;
  for (Fields cells; rows.Next();) {
    cells = rows.cells();
    if (columns.empty()) {
      std::erase(cells, "");
    } else {
      cells.resize(columns.size());
      for (size_t i = 0; i < columns.size(); ++i) {
        cells[i] = columns[i] < rows.cells().size() ? rows.cells()[columns[i]] : "";
      }
    }
    // Titles and headings.
    if (width == 0 && columns.empty() && !ParseSide(cells.back()) && !IsNumeric(cells.back())) {
      columns = HeadedColumns(rows.cells());
      last_title = rows.line();
      if (!partial || !columns.empty()) continue;
      // A row that starts with a vertex, as "ann=1" does, is no title.
      const absl::string_view start = cells[0].substr(0, cells[0].find_first_of("=:"));
      if (!collector.Knows(cells[0])) {
        if (collector.Knows(absl::StripAsciiWhitespace(start))) return unexpected(rows.line());
        continue;
      }
    }
    if (width == 0) width = cells.size();
    if (cells.size() != width || width > 2) return unexpected(rows.line());
    const absl::Status status =
        width == 1 ? collector.SetNext(cells[0]) : collector.Set(cells[0], cells[1]);
    if (!status.ok()) return InvalidLine(rows.line(), status.message());
  }
  KSTEP_RETURN_IF_ERROR(rows.status());
  const bool only_titles = last_title > 0 && width == 0 && columns.empty();
  return only_titles ? unexpected(last_title) : absl::OkStatus();
}

void AppendCell(absl::string_view cell, std::string& text) {
  if (std::ranges::all_of(cell, absl::ascii_isalnum)) return absl::StrAppend(&text, cell);
  absl::StrAppend(&text, "\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

}  // namespace

absl::StatusOr<Sides> ReadPartition(const std::string& path, const VertexNames& names,
                                    bool partial) {
  KSTEP_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  return ParsePartition(text, ShownPath(path), names, partial);
}

absl::StatusOr<Sides> ParsePartition(absl::string_view text, absl::string_view name,
                                     const VertexNames& names, bool partial) {
  SideCollector collector(names);
  const bool json = absl::StripLeadingAsciiWhitespace(text).find_first_of("{[") == 0;
  KSTEP_RETURN_IF_ERROR(
      At(name, json ? CollectJson(text, collector) : CollectRows(text, partial, collector)));
  return At(name, collector.Finish(partial));
}

std::string FormatPartition(const Problem& problem, const VertexNames& names,
                            std::span<const Sides> samples) {
  std::string text = problem.maximizes() ? kHeader : kValuesHeader;
  for (size_t i = 2; i <= samples.size(); ++i) absl::StrAppend(&text, ",sample_", i);
  for (Vertex v = 0; v < names.size(); ++v) {
    const std::string name = names[v];
    text += '\n';
    AppendCell(NeedsApostrophe(name) ? "'" + name : name, text);
    for (const Sides& sides : samples) absl::StrAppend(&text, ",", problem.ValueOf(sides[v]));
  }
  return text + '\n';
}

}  // namespace kstep
