// Which columns of a table hold an edge's ends and its weight.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "common/formats/table_head.h"

namespace kstep {
namespace {

struct Column {
  size_t index;
  std::string top;  // The heading, or else the first edge's cell.
  Role role = Role::kUnknown;
  bool numbers = false;
  bool digits = false;  // Text such as "5 kg" may be meant as a weight too.
  bool counts_rows = true;
};
using Some = std::vector<Column>;

Some Where(Some columns, auto holds) {
  std::erase_if(columns, std::not_fn(holds));
  return columns;
}
Some With(const Some& columns, Role role) {
  return Where(columns, [&](const Column& column) { return column.role == role; });
}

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
  ColumnChooser(const TableHead& head, char separator, const ReadOptions& options)
      : head_(head), top_(head.header ? *head.header : head.body[0]), options_(options) {
    for (size_t i = 0; i < top_.cells.size(); ++i) {
      Column column{i, top_.cells[i], head.header ? RoleOf(top_[i]) : Role::kUnknown};
      bool filled = !column.top.empty();
      for (size_t row = 0; row < head.body.size(); ++row) {
        const absl::string_view cell = head.body[row][i];
        filled |= !cell.empty();
        column.numbers |= IsNumeric(cell);
        column.digits |= std::ranges::any_of(cell, absl::ascii_isdigit);
        column.counts_rows &= ParseId(cell) == row;
      }
      if (head.header && all_.empty() && column.top.empty()) column.role = Role::kRowNumber;
      if (filled) all_.push_back(column);
    }
    free_ = all_;
    if (all_.size() > 3 && all_.size() + 1 >= head.body.size()) {
      hint_ = "; if it is a matrix, pass `format=matrix`";
    }
    if (separator == ' ' && !head.header && !all_[0].numbers) hint_ = kQuoteBlanks;
  }

  absl::StatusOr<Columns> Choose() {
    if (all_.size() < 2) {
      return InvalidLine(top_.line, "an edge needs two vertices, but here is only ",
                         Quoted(all_[0].top));
    }
    chosen_.width = all_.back().index + 1;
    KSTEP_RETURN_IF_ERROR(TakeStatedWeight());
    const std::vector<std::string>& asked = options_.vertex_columns;
    const Some ends = asked.empty() ? GuessEnds() : Named(asked);
    if (ends.size() != 2 || ends[0].index == ends[1].index) {
      return asked.empty()
                 ? UnclearEnds()
                 : Unclear("`vertex_columns` must name two columns, other than the weights'");
    }
    chosen_.source = Take(ends[0]);
    chosen_.target = Take(ends[1]);
    if (options_.weight_column.empty() && !chosen_.weight) KSTEP_RETURN_IF_ERROR(GuessWeight());
    if (asked.empty() && AreNoEdges(ends[0], ends[1])) return UnclearEnds();
    WriteNotes();
    return chosen_;
  }

 private:
  size_t Take(const Column& column) {
    std::erase_if(free_, [index = column.index](const Column& c) { return c.index == index; });
    return column.index;
  }

  // By heading, in its own letter case or in any, or else by number. None if any name is unclear.
  Some Named(const std::vector<std::string>& names) const {
    Some named;
    for (const std::string& given : names) {
      const absl::string_view name = absl::StripAsciiWhitespace(given);
      Some found = Where(free_, [&](const Column& c) { return head_.header && c.top == name; });
      if (found.empty() && head_.header) {
        found = Where(free_, [&](const Column& c) { return absl::EqualsIgnoreCase(c.top, name); });
      }
      if (found.empty())
        found = Where(free_, [&](auto& c) { return ParseCount(name) == c.index + 1; });
      if (name.empty() || found.size() != 1) return {};
      named.push_back(found[0]);
    }
    return named;
  }

  absl::Status TakeStatedWeight() {
    const std::string& asked = options_.weight_column;
    const Some named = Named({asked}),
               attributes = Where(free_, [&](const Column& c) {
                 return c.index >= 2 && !head_.header && c.top.starts_with('{');
               });
    if (!attributes.empty() && attributes[0].index > 2 && options_.vertex_columns.empty()) {
      hint_ = kQuoteBlanks;
      return Unclear("more than two names stand before the attributes");
    }
    chosen_.attributes = attributes.size() == 1 && named.empty() && asked != "none";
    if (asked == "none" || (asked.empty() && !chosen_.attributes)) return absl::OkStatus();
    if (named.empty() && !chosen_.attributes) {
      return Unclear("`weight_column` names no column: " + Quoted(asked));
    }
    chosen_.weight = Take(chosen_.attributes ? attributes[0] : named[0]);
    return absl::OkStatus();
  }

  // Returns other than two columns if it is unclear.
  Some GuessEnds() {
    // With no header, a first column of 0, 1, 2 before two of names is pandas's.
    if (!head_.header && free_.size() > 2 && free_[0].counts_rows) {
      const bool path = ParseId(free_[1].top) == 1 || (all_.size() == 3 && head_.body.size() < 10);
      if (!free_[1].numbers && !free_[2].numbers)
        free_[0].role = Role::kRowNumber;
      else if (!path)
        return {};
    }
    for (const Column& column : With(free_, Role::kRowNumber)) Take(column);
    if (!head_.header) return free_.size() < 2 ? free_ : Some{free_[0], free_[1]};

    const Some sources = With(free_, Role::kSource), targets = With(free_, Role::kTarget);
    if (!sources.empty() && !targets.empty()) {
      // In "who,whom,from,to" the last two are dates.
      const Some unknown = With(free_, Role::kUnknown);
      const bool late =
          unknown.size() > 1 && unknown[1].index < std::min(sources[0].index, targets[0].index);
      return late || sources.size() + targets.size() > 2 ? Some() : Some{sources[0], targets[0]};
    }
    if (free_.size() == 2 && free_[1].top == "w") return free_;
    Some left = free_;
    for (const Role role : {Role::kWeight, Role::kQuantity, Role::kRemark}) {
      if (role == Role::kWeight || left.size() > 2)
        std::erase_if(left, [&](auto& c) { return c.role == role; });
    }
    if (left.size() <= 2) return left;
    // The ends are alike, and so the first two will do if all other columns are of another kind.
    const Some alike = Where(left, [&](const Column& c) { return c.numbers == left[0].numbers; });
    const bool clear = ArePaired(left[0].top, left[1].top) ||
                       (alike.size() == 2 && alike[1].index == left[1].index);
    return clear ? Some{left[0], left[1]} : Some();
  }

  absl::Status GuessWeight() {
    Some found = With(free_, Role::kWeight);
    if (found.empty()) {
      found = Where(free_, [&](const Column& c) {
        return !head_.header || c.role == Role::kQuantity || (c.role != Role::kRemark && c.digits);
      });
    }
    if (found.empty()) return absl::OkStatus();
    const bool known = found[0].role == Role::kWeight || found[0].role == Role::kQuantity;
    if (found.size() > 1 || !(head_.header ? known : found[0].numbers)) {
      return Unclear("it is unclear which column holds the weights",
                     "; pass `weight_column` with a heading, a number or none");
    }
    chosen_.weight = Take(found[0]);
    return absl::OkStatus();
  }

  // Catches tables that fit the rules, and are plainly something other than a list of edges, such
  // as Gephi's table of nodes, "Id,Label", or names with a number each.
  bool AreNoEdges(const Column& source, const Column& target) const {
    if (head_.header) return source.role == Role::kRemark && target.role == Role::kRemark;
    return (!chosen_.weight && !source.numbers && IsNumeric(target.top) &&
            !ParseCount(target.top)) ||
           std::ranges::all_of(head_.body, [&](const SampleRow& row) {
             return AreOddNames(row[source.index], row[target.index]);
           });
  }

  absl::Status Unclear(const std::string& problem, absl::string_view cure = "") const {
    constexpr size_t kMostShown = 20;
    std::string shown;
    for (size_t i = 0; i < std::min(all_.size(), kMostShown); ++i) {
      absl::StrAppend(&shown, i > 0 ? ", " : "", all_[i].index + 1, " ", Quoted(all_[i].top));
    }
    return InvalidLine(top_.line, problem, "; the columns are ", shown,
                       all_.size() > kMostShown ? ", ..." : "", cure, hint_);
  }
  absl::Status UnclearEnds() const {
    return Unclear("it is unclear which columns hold the vertices",
                   "; pass `vertex_columns=FIRST,SECOND`, and `weight_column` if need be");
  }

  void WriteNotes() {
    const auto name = [&](size_t i) {
      return head_.header && !top_[i].empty() ? Quoted(top_[i]) : absl::StrCat(i + 1);
    };
    if (head_.header || all_.size() > 3) {
      chosen_.notes.push_back(absl::StrCat(
          "took vertices from columns ", name(chosen_.source), " and ", name(chosen_.target),
          chosen_.weight ? ", and weights from " + name(*chosen_.weight) : ""));
    }
    if (free_.empty()) return;
    chosen_.notes.push_back(absl::StrCat(
        free_.size() == 1 ? "ignored column " : "ignored columns ",
        absl::StrJoin(free_, ", ", [&](std::string* out, auto& c) { *out += name(c.index); })));
  }

  const TableHead& head_;
  const SampleRow& top_;
  const ReadOptions& options_;
  Some all_;   // The columns that are not empty.
  Some free_;  // Those of them that have no part yet.
  absl::string_view hint_;
  Columns chosen_;
};

}  // namespace

absl::StatusOr<Columns> ChooseColumns(const TableHead& head, char separator,
                                      const ReadOptions& options) {
  return ColumnChooser(head, separator, options).Choose();
}

}  // namespace kstep
