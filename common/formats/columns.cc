// Which columns of a table hold an edge's ends and its weight.
#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "common/formats/headings.h"
#include "common/formats/layout.h"

namespace kstep {
namespace {

// As from the lines "1,2 3", "(1, 2)", "1 -> 2", "1: 2 3" and "e 1 2".
bool AreOddNames(absl::string_view source, absl::string_view target) {
  Fields parts;
  SplitAtBlanks(target, parts);
  return (parts.size() > 1 && std::ranges::all_of(parts, IsNumeric)) ||
         (source.find_first_of("([") == 0 && source.find_first_of(")]") == source.npos) ||
         std::ranges::all_of(target, absl::ascii_ispunct) || absl::EndsWith(source, ":") ||
         (source == "e" && IsNumeric(target));
}

class ColumnChooser {
 public:
  ColumnChooser(const TableHead& head, const ReadOptions& options)
      : head_(head), options_(options), top_(head.header ? *head.header : head.body[0]) {
    for (size_t i = 0; i < top_.cells.size(); ++i) {
      if (!top_[i].empty() || AnyCell(i, [](absl::string_view cell) { return !cell.empty(); })) {
        all_.push_back(i);
        roles_.resize(i + 1);
        roles_[i] = head.header ? RoleOf(top_[i]) : Role::kUnknown;
      }
    }
    free_ = all_;
  }

  absl::StatusOr<Columns> Choose() {
    if (all_.size() < 2) {
      return InvalidLine(top_.line, "an edge needs two vertices, but here is only ",
                         Quoted(top_[all_[0]]));
    }
    columns_.width = all_.back() + 1;
    if (IsAdjacencyMatrix() && options_.vertex_columns.empty()) {
      return InvalidLine(top_.line,
                         "this looks like an adjacency matrix; list one edge a row, or "
                         "save it as Matrix Market");
    }
    const std::string& asked = options_.weight_column;
    const auto dictionaries = Where([&](size_t i) { return HoldsAttributes(i); });
    if (dictionaries.size() == 1 && asked != "none" && !Find(asked)) {
      columns_.attributes = true;
      columns_.weight = Take(dictionaries[0]);
    } else if (!asked.empty() && asked != "none") {
      const std::optional<size_t> column = Find(asked);
      if (!column) return Unclear(absl::StrCat("--weight_column names no column: ", Quoted(asked)));
      columns_.weight = Take(*column);
    }
    KSTEP_RETURN_IF_ERROR(options_.vertex_columns.empty() ? GuessEnds() : TakeAskedEnds());
    if (asked.empty() && !columns_.weight) KSTEP_RETURN_IF_ERROR(GuessWeight());
    KSTEP_RETURN_IF_ERROR(CheckNames());
    WriteNotes();
    return columns_;
  }

 private:
  bool AnyCell(size_t column, auto holds) const {
    return std::ranges::any_of(head_.body,
                               [&](const SampleRow& row) { return holds(row[column]); });
  }
  bool HoldsNumbers(size_t column) const { return AnyCell(column, IsNumeric); }
  bool HoldsAttributes(size_t column) const {
    return column >= 2 && !head_.header && absl::StartsWith(top_[column], "{");
  }
  // Text such as "5 kg" may be meant as a weight too.
  bool HoldsDigits(size_t column) const {
    return AnyCell(column,
                   [](auto cell) { return std::ranges::any_of(cell, absl::ascii_isdigit); });
  }

  std::vector<size_t> Where(auto holds) const {
    std::vector<size_t> found;
    std::ranges::copy_if(free_, std::back_inserter(found), holds);
    return found;
  }
  std::vector<size_t> With(Role role) const {
    return Where([&](size_t i) { return roles_[i] == role; });
  }
  size_t Take(size_t column) {
    std::erase(free_, column);
    return column;
  }
  absl::Status TakeEnds(size_t source, size_t target) {
    columns_.source = Take(source);
    columns_.target = Take(target);
    return absl::OkStatus();
  }

  std::optional<size_t> Find(absl::string_view asked) const {
    asked = absl::StripAsciiWhitespace(asked);
    if (asked.empty()) return std::nullopt;
    auto found = Where([&](size_t i) { return head_.header && top_[i] == asked; });
    if (found.empty()) {
      found =
          Where([&](size_t i) { return head_.header && absl::EqualsIgnoreCase(top_[i], asked); });
    }
    if (found.empty()) found = Where([&](size_t i) { return ParseCount(asked) == i + 1; });
    if (found.size() != 1) return std::nullopt;
    return found[0];
  }

  std::string Name(size_t column) const {
    return head_.header && !top_[column].empty() ? Quoted(top_[column]) : absl::StrCat(column + 1);
  }

  absl::Status Unclear(absl::string_view problem, absl::string_view cure = "") const {
    constexpr size_t kMostShown = 20;
    std::vector<std::string> shown;
    for (const size_t i : std::span(all_).first(std::min(all_.size(), kMostShown))) {
      shown.push_back(absl::StrCat(i + 1, " ", Quoted(top_[i])));
    }
    if (all_.size() > kMostShown) shown.emplace_back("...");
    return InvalidLine(top_.line, problem, "; the columns are ", absl::StrJoin(shown, ", "),
                       cure.empty() ? "" : "; ", cure);
  }
  absl::Status UnclearEnds() const {
    return Unclear("it is unclear which columns hold the vertices",
                   "pass --vertex_columns=FIRST,SECOND, and --weight_column if need be");
  }

  bool IsAdjacencyMatrix() const {
    const std::vector<SampleRow>& body = head_.body;
    const size_t n = body.size();
    const size_t least = head_.header && top_[0].empty() ? 2 : 3;
    if (n < least || all_.size() < n || all_.size() > n + 1) return false;
    const size_t skip = all_.size() - n;
    for (size_t i = 0; i < n; ++i) {
      if (ParseNumber(body[i][all_[skip + i]]) != 0) return false;
      for (size_t j = 0; j < i; ++j) {
        if (body[i][all_[skip + j]] != body[j][all_[skip + i]]) return false;
      }
    }
    return true;
  }

  // Whether the first column counts 0, 1, 2 as pandas' index does, and the next is no path's.
  bool CountsRows() const {
    size_t steps = 0;
    for (size_t i = 0; i < head_.body.size(); ++i) {
      if (ParseId(head_.body[i][all_[0]]) != i) return false;
      steps += ParseId(head_.body[i][all_[1]]) == i + 1;
    }
    return 2 * steps < head_.body.size();
  }

  absl::Status TakeAskedEnds() {
    const std::vector<std::string>& asked = options_.vertex_columns;
    const std::optional<size_t> source = Find(asked.front()), target = Find(asked.back());
    if (asked.size() != 2 || !source || !target || source == target) {
      return Unclear("--vertex_columns must name two columns, other than the weights'");
    }
    return TakeEnds(*source, *target);
  }

  absl::Status GuessEndsWithoutHeader() {
    if (free_.size() > 2 && free_[0] == all_[0] && CountsRows()) {
      // Such a first column could also be the children in a list of a tree's edges.
      if (!HoldsNumbers(free_[1]) && !HoldsNumbers(free_[2])) {
        Take(free_[0]);
      } else if (all_.size() > 3 || head_.body.size() >= 10) {
        return Unclear("the first column could be vertices or row numbers",
                       "pass --vertex_columns=1,2 or --vertex_columns=2,3");
      }
    }
    return free_.size() < 2 ? UnclearEnds() : TakeEnds(free_[0], free_[1]);
  }

  absl::Status GuessEnds() {
    if (!head_.header) return GuessEndsWithoutHeader();
    if (top_[all_[0]].empty()) roles_[all_[0]] = Role::kRowNumber;
    for (const size_t i : With(Role::kRowNumber)) Take(i);

    const auto sources = With(Role::kSource), targets = With(Role::kTarget);
    const auto unknown = With(Role::kUnknown);
    if (!sources.empty() && !targets.empty()) {
      // In "who,whom,from,to" the last two are dates.
      const bool late = unknown.size() > 1 && unknown[1] < std::min(sources[0], targets[0]);
      if (late || sources.size() > 1 || targets.size() > 1) return UnclearEnds();
      return TakeEnds(sources[0], targets[0]);
    }
    auto left = Where([&](size_t i) { return roles_[i] != Role::kWeight; });
    for (const Role role : {Role::kQuantity, Role::kRemark}) {
      if (left.size() > 2) std::erase_if(left, [&](size_t i) { return roles_[i] == role; });
    }
    if (free_.size() == 2 && top_[free_[1]] == "w") left = free_;
    if (left.size() < 2) return UnclearEnds();
    if (left.size() == 2 || ArePaired(top_[left[0]], top_[left[1]]))
      return TakeEnds(left[0], left[1]);
    // The ends are alike, and so the first two will do if all other columns are of another kind.
    const auto alike = [&](size_t i) { return HoldsNumbers(i) == HoldsNumbers(left[0]); };
    if (!alike(left[1]) || std::ranges::count_if(left, alike) > 2) return UnclearEnds();
    return TakeEnds(left[0], left[1]);
  }

  absl::Status GuessWeight() {
    std::vector<size_t> found = With(Role::kWeight);
    bool clear = found.size() == 1;
    if (found.empty() && head_.header) {
      found = Where([&](size_t i) {
        return roles_[i] == Role::kQuantity ||
               (roles_[i] != Role::kRemark && roles_[i] != Role::kRowNumber && HoldsDigits(i));
      });
      clear = found.size() == 1 && roles_[found[0]] == Role::kQuantity;
    } else if (found.empty()) {
      found = free_;
      clear = found.size() == 1 && HoldsNumbers(found[0]);
    }
    if (found.empty()) return absl::OkStatus();
    if (!clear) {
      return Unclear("it is unclear which column holds the weights",
                     "pass --weight_column with a heading, a number or none");
    }
    columns_.weight = Take(found[0]);
    return absl::OkStatus();
  }

  // Catches tables that fit the rules, and are plainly something other than a list of edges.
  absl::Status CheckNames() const {
    if (!options_.vertex_columns.empty()) return absl::OkStatus();
    if (head_.header) {  // Gephi's table of nodes is "Id,Label".
      const bool remarks =
          roles_[columns_.source] == Role::kRemark && roles_[columns_.target] == Role::kRemark;
      return remarks ? UnclearEnds() : absl::OkStatus();
    }
    const auto odd = [&](const SampleRow& row) {
      return AreOddNames(row[columns_.source], row[columns_.target]);
    };
    const absl::string_view target = top_[columns_.target];
    const bool weights = !columns_.weight && !HoldsNumbers(columns_.source) && IsNumeric(target) &&
                         !ParseCount(target);
    return weights || std::ranges::all_of(head_.body, odd) ? UnclearEnds() : absl::OkStatus();
  }

  void WriteNotes() {
    if (head_.header || all_.size() > 3) {
      columns_.notes.push_back(absl::StrCat(
          "took vertices from columns ", Name(columns_.source), " and ", Name(columns_.target),
          columns_.weight ? ", and weights from " + Name(*columns_.weight) : ""));
    }
    if (free_.empty()) return;
    columns_.notes.push_back(absl::StrCat(
        free_.size() == 1 ? "ignored column " : "ignored columns ",
        absl::StrJoin(free_, ", ", [&](std::string* out, size_t i) { *out += Name(i); })));
  }

  const TableHead& head_;
  const ReadOptions& options_;
  const SampleRow& top_;      // The header, or else the first edge.
  std::vector<size_t> all_;   // The columns that are not empty.
  std::vector<size_t> free_;  // Those of them that have no part yet.
  std::vector<Role> roles_;
  Columns columns_;
};

}  // namespace

absl::StatusOr<Columns> ChooseColumns(const TableHead& head, const ReadOptions& options) {
  return ColumnChooser(head, options).Choose();
}

}  // namespace kstep
