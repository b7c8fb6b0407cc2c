// A square matrix as a table, with or without the names of its rows and columns.
#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "common/formats/listing.h"
#include "common/formats/table_head.h"
#include "common/formats/weights.h"

namespace kstep {
namespace {

struct Margins {
  const SampleRow* top;  // The first row that is no title.
  bool column_names, row_names;
  size_t size;
  bool matched;   // The rows' names are the columns'.
  bool numbered;  // They are the numbers that pandas or R give to any table.
  bool doubtful;  // They are numbers, and could be a symmetric matrix's first row and column.
};

Margins FindMargins(std::span<SampleRow> rows, const ReadOptions& options) {
  const auto is_word = [](absl::string_view cell) { return !cell.empty() && !IsNumeric(cell); };
  const auto is_title = [&] { return rows[1].after_gap || rows[0].cells.size() == 1; };
  while (rows.size() > 1 && (rows[0].IsPhrase() || (rows[0].Filled().size() == 1 && is_title()))) {
    rows = rows.subspan(1);
  }
  if (std::ranges::all_of(rows, [](const SampleRow& row) { return row.cells.back().empty(); })) {
    for (SampleRow& row : rows) row.cells.pop_back();
  }
  const SampleRow &top = rows[0], &last = rows.back();
  const bool from_r = top[0].empty() && top[1] == "V1" && rows.size() > 1 && rows[1][0] == "1";
  for (std::string& cell : rows[0].cells) cell.erase(0, from_r && cell.starts_with('V'));
  // R leaves the corner out. Names that are numbers show by heading both a row and a column.
  const size_t corner = top.cells.size() == last.cells.size();
  const bool numbers = corner && IsNumeric(top[1]) && options.header == Header::kAuto;
  bool named = rows.size() > 1 && !(corner && IsNumeric(top[0])) && options.header != Header::kNo;
  bool doubtful = numbers && named && top[0] == rows[1][1];
  for (size_t i = 1; i < rows.size(); ++i) {
    named &= !rows[i][0].empty() &&
             (rows[i][0] == top[i - 1 + corner] ||
              (top[0].empty() && !numbers && std::ranges::count(top.cells, rows[i][0]) > 0));
    named &= !numbers || ParseId(top[i]).has_value();
    doubtful |= numbers && i > 1 && ParseId(top[i]) <= ParseId(top[i - 1]);
  }
  const bool row_names = named || is_word(last[0]);
  const bool column_names = named || options.header == Header::kYes || is_word(top[1]);
  return {&top,
          column_names,
          row_names,
          last.cells.size() - row_names,
          named,
          named && (from_r || top[1] == "0"),
          named && doubtful};
}

absl::Status ReadCells(absl::string_view text, char separator, const Margins& margins,
                       WeightCells& weights, Listing& listing) {
  const size_t n = margins.size, width = n + margins.row_names;
  const std::span names = std::span(margins.top->cells).last(margins.column_names ? n : 0);
  listing = {.format = Format::kMatrix};
  std::set<std::string> seen;
  Rows rows(text, separator);
  Vertex u = 0;
  while (rows.Next()) {
    if (rows.line() < margins.top->line + margins.column_names) continue;
    const Fields& cells = rows.cells();
    if (u == n || cells.size() - (cells.size() > width && cells.back().empty()) != width) {
      return InvalidLine(
          rows.line(), "the matrix must have ", n, " rows of ", n, " numbers",
          u == n && names.empty() ? "; if the first holds names, pass `header=yes`" : "");
    }
    const std::string name = margins.row_names ? std::string(cells[0])
                             : names.empty()   ? absl::StrCat(u)
                                               : names[u];
    if (name.empty() || !seen.insert(name).second || (!names.empty() && name != names[u])) {
      return InvalidLine(rows.line(), "the row ", Quoted(name),
                         " needs a name of its own, the same as its column's");
    }
    listing.names.Add(name);
    for (Vertex v = 0; v < n; ++v) {
      const absl::string_view cell = cells[v + margins.row_names];
      // The diagonal is often a dash or NaN.
      if (cell.empty() || (u == v && std::ranges::none_of(cell, absl::ascii_isdigit))) continue;
      double weight = 0;
      KSTEP_RETURN_IF_ERROR(weights.Parse(cell, rows.line(), weight));
      if (weight != 0) listing.Add({u, v, weight}, rows.line());
    }
    ++u;
  }
  KSTEP_RETURN_IF_ERROR(rows.status());
  if (u < n) return InvalidLine(rows.line(), "the matrix ends after ", u, " of its ", n, " rows");
  return weights.Finish();
}

// Whether it is triangular, or symmetric, or has nothing on its diagonal.
bool HasMatrixShape(const Listing& listing) {
  const auto none = [&](auto holds) {
    return std::ranges::none_of(listing.edges, [&](const Edge& e) { return holds(e.u, e.v); });
  };
  if (none(std::less()) || none(std::greater()) || none(std::equal_to())) return true;
  std::vector<Edge> edges = listing.edges;
  const Simplified simplified = Simplify(listing.names.size(), edges);
  return !simplified.ambiguous && simplified.mirrored == edges.size();
}

}  // namespace

std::optional<absl::StatusOr<Listing>> ParseMatrix(absl::string_view text, char separator,
                                                   const ReadOptions& options) {
  const bool asked = options.format == Format::kMatrix;
  std::vector<SampleRow> rows = SampleRows(text, separator);
  if (rows.empty() || (!asked && options.format != Format::kAuto)) return std::nullopt;
  const Margins margins = FindMargins(rows, options);
  if (margins.doubtful && (asked || margins.size > 2)) {
    return InvalidLine(margins.top->line, "these could be the names or the weights of a matrix; ",
                       "pass `format=matrix` with `header=yes` or `header=no`");
  }
  Listing listing;
  const absl::Status status =
      margins.top->cells.size() < margins.size
          ? InvalidLine(margins.top->line, "the matrix's rows differ in length")
          : ReadWeights(separator, [&](WeightCells& weights) {
              return ReadCells(text, separator, margins, weights, listing);
            });
  // An edge list has up to three columns, besides pandas's row numbers.
  const bool wide = margins.size + (margins.row_names && !margins.numbered) > 3;
  if (asked || (margins.matched && wide && rows.size() > 3)) {
    return status.ok() ? absl::StatusOr<Listing>(std::move(listing)) : status;
  }
  if (!status.ok() || margins.size < 2 || HasKnownHeadings(*margins.top)) return std::nullopt;
  if (margins.matched && !margins.numbered) return listing;
  // A QUBO's matrix may have any shape.
  const bool quadratic =
      options.problem && options.problem->definition().stated_as > ProblemKind::kMaxCut;
  const bool ids = std::ranges::none_of(listing.edges, [](const Edge& e) {
    return e.v < 2 && (e.weight < 0 || e.weight != std::trunc(e.weight));
  });
  if (!quadratic && (ids || margins.size != 3) && !HasMatrixShape(listing)) return std::nullopt;
  if (wide || (quadratic && !ids)) return listing;
  // As a list, a graph's matrix has a loop or a repeat.
  std::set<std::set<absl::string_view>> pairs;
  for (const SampleRow& row : rows) {
    if (row[0] != row[1]) pairs.insert({row[0], row[1]});
  }
  if (!quadratic && ids && pairs.size() == rows.size() &&
      (rows.size() < 3 || rows.back()[2] != "0"))
    return std::nullopt;
  return InvalidLine(margins.top->line,
                     "this could be a matrix or a list of edges; pass `format=matrix` or `format=",
                     separator == ' ' ? "edgelist`" : "csv`");
}

}  // namespace kstep
