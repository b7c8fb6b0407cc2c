// Edge lists, CSV and TSV.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/formats/layout.h"
#include "common/formats/listing.h"
#include "common/formats/numbering.h"
#include "common/formats/weights.h"

namespace kstep {
namespace {

// Reads the comments above the first edge for SNAP's "# Nodes: 4 Edges: 3".
absl::StatusOr<std::optional<Declared>> FindDeclared(absl::string_view text, uint32_t first_line) {
  Fields fields;
  for (Lines lines(text); lines.Next() && lines.number() < first_line;) {
    if (lines.line().empty() || !IsCommentMark(lines.line()[0])) continue;
    SplitAtBlanks(lines.line().substr(1), fields);
    if (fields.size() == 2 && fields[0] == "bip") {
      return InvalidLine(lines.number(),
                         "KONECT numbers each side of a bipartite graph from 1; "
                         "give the sides distinct names and remove this line");
    }
    if (fields.size() != 4 || fields[0] != "Nodes:" || fields[2] != "Edges:") continue;
    const std::optional<uint64_t> vertices = ParseCount(fields[1]), edges = ParseCount(fields[3]);
    if (!vertices || !edges) continue;
    const Declared declared{*vertices, *edges, lines.number()};
    KSTEP_RETURN_IF_ERROR(CheckLimits(declared));
    return declared;
  }
  return std::nullopt;
}

// Keeps the vertices that are declared and have no edge, where the other ids show their names.
absl::Status HoldToDeclared(const Declared& declared, Listing& listing) {
  if (listing.edges.size() < declared.edges) {
    return InvalidLine(listing.lines.empty() ? declared.line : listing.lines.back(),
                       "the file is cut short, after ", listing.edges.size(), " of the ",
                       declared.edges, " edges that line ", declared.line, " declares");
  }
  const Vertex named = listing.names.size();
  if (declared.vertices <= named) return absl::OkStatus();
  std::vector<uint64_t> ids;
  for (Vertex v = 0; v < named; ++v) ids.push_back(ParseId(listing.names[v]).value_or(UINT64_MAX));
  const uint64_t first = named > 0 && ids[0] != 0;
  if (named > 0 && std::ranges::max(ids) - first >= declared.vertices) {
    listing.notes.push_back(absl::StrCat("found no names for ", declared.vertices - named,
                                         " of the vertices that line ", declared.line,
                                         " declares"));
    return absl::OkStatus();
  }
  for (Edge& edge : listing.edges) {
    edge = {Vertex(ids[edge.u] - first), Vertex(ids[edge.v] - first), edge.weight};
  }
  listing.names = VertexNames::Counting(first, declared.vertices);
  return absl::OkStatus();
}

// Among numbers, "NA" is a gap that R or a database filled, and "Total" is a spreadsheet's sum.
absl::Status CheckPlaceholders(const Listing& listing) {
  constexpr absl::string_view kPlaceholders[] = {"na",   "n/a",  "#n/a", "<na>", "nan",
                                                 "null", "none", "\\n",  "total"};
  std::optional<Vertex> found;
  for (Vertex v = 0; v < listing.names.size(); ++v) {
    const std::string name = listing.names[v];
    if (ParseNumber(name)) continue;
    if (std::ranges::count(kPlaceholders, absl::AsciiStrToLower(name)) == 0)
      return absl::OkStatus();
    if (!found) found = v;
  }
  if (!found) return absl::OkStatus();
  const auto edge = std::ranges::find_if(
      listing.edges, [&](const Edge& edge) { return edge.u == found || edge.v == found; });
  return InvalidLine(
      listing.lines[edge - listing.edges.begin()], Quoted(listing.names[*found]),
      " stands among numbered vertices; remove the row, or give the vertex a number");
}

absl::Status CheckRow(const Rows& rows, const Columns& columns, const TableHead& head) {
  const Fields& cells = rows.cells();
  size_t width = cells.size();
  while (width > columns.width && cells[width - 1].empty()) --width;
  if (width != columns.width) {
    return InvalidLine(rows.line(), width, width == 1 ? " column" : " columns", ", but line ",
                       head.header ? head.header->line : head.body[0].line, " has ", columns.width);
  }
  const absl::string_view source = cells[columns.source], target = cells[columns.target];
  if (source.empty() || target.empty()) return InvalidLine(rows.line(), "a vertex is missing");
  if (head.header && source == (*head.header)[columns.source] &&
      target == (*head.header)[columns.target] && std::ranges::equal(cells, head.header->cells)) {
    return InvalidLine(rows.line(), "repeats the headings of line ", head.header->line);
  }
  return absl::OkStatus();
}

template <typename Weights>
absl::Status ReadEdges(absl::string_view text, char separator, const TableHead& head,
                       const Columns& columns, Weights weights, Listing& listing) {
  if (head.body.empty()) return absl::OkStatus();
  listing.Reserve(std::ranges::count(text, '\n') + 1, text);
  Numbering numbering(listing, text.size());
  Rows rows(text, separator);
  while (rows.Next()) {
    if (rows.line() < head.body[0].line) continue;
    KSTEP_RETURN_IF_ERROR(CheckRow(rows, columns, head));
    const Fields& cells = rows.cells();
    double weight = 1;
    if (columns.weight) {
      KSTEP_RETURN_IF_ERROR(weights.Parse(cells[*columns.weight], rows.line(), weight));
    }
    if (listing.edges.size() == kMaxFileEdges) {
      return CheckLimits({.edges = kMaxFileEdges + 1, .line = rows.line()});
    }
    numbering.AddEdge(cells[columns.source], cells[columns.target], weight, rows.line());
  }
  KSTEP_RETURN_IF_ERROR(rows.status());
  numbering.Finish();
  return weights.Finish();
}

}  // namespace

absl::StatusOr<Listing> ParseTable(absl::string_view text, char separator,
                                   const ReadOptions& options) {
  KSTEP_ASSIGN_OR_RETURN(const TableHead head, FindHeader(text, separator, options));
  KSTEP_ASSIGN_OR_RETURN(const Columns columns, ChooseColumns(head, options));
  KSTEP_ASSIGN_OR_RETURN(const std::optional<Declared> declared,
                         FindDeclared(text, head.body.empty() ? 0 : head.body[0].line));
  Listing listing{.format = separator == ' '    ? Format::kEdgeList
                            : separator == '\t' ? Format::kTsv
                                                : Format::kCsv};
  for (const SampleRow& title : head.titles) {
    listing.notes.push_back(absl::StrCat("skipped line ", title.line, " as a title"));
  }
  listing.notes.insert(listing.notes.end(), columns.notes.begin(), columns.notes.end());
  KSTEP_RETURN_IF_ERROR(
      columns.attributes
          ? ReadEdges(text, separator, head, columns, WeightAttributes(options.weight_column),
                      listing)
          : ReadEdges(text, separator, head, columns, WeightCells(separator), listing));
  KSTEP_RETURN_IF_ERROR(CheckLimits({listing.names.size(), listing.edges.size(),
                                     listing.lines.empty() ? 0 : listing.lines.back()}));
  KSTEP_RETURN_IF_ERROR(CheckPlaceholders(listing));
  MergeSpellings(listing);
  if (declared) KSTEP_RETURN_IF_ERROR(HoldToDeclared(*declared, listing));
  return listing;
}

}  // namespace kstep
