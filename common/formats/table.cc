// Edge lists, CSV and TSV.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/formats/listing.h"
#include "common/formats/numbering.h"
#include "common/formats/table_head.h"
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
    return CheckCount(declared, listing,
                      listing.lines.empty() ? declared.line : listing.lines.back());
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

// Among numbered vertices, "NA" is a gap that R or a database filled, "Total" is a spreadsheet's
// sum, and words that only the first edge has are headings.
absl::Status CheckWordsAmongNumbers(const Listing& listing, const ReadOptions& options) {
  constexpr absl::string_view kPlaceholders[] = {"na",   "n/a",  "#n/a", "<na>", "nan",
                                                 "null", "none", "\\n",  "total"};
  std::vector<Vertex> words;
  for (Vertex v = 0; v < listing.names.size() && words.size() <= std::size(kPlaceholders); ++v) {
    if (!ParseNumber(listing.names[v])) words.push_back(v);
  }
  if (words.empty()) return absl::OkStatus();
  const auto is_word = [&](Vertex v) { return std::ranges::count(words, v) > 0; };
  const auto has_word = [&](const Edge& edge) { return is_word(edge.u) || is_word(edge.v); };
  const size_t first = std::ranges::find_if(listing.edges, has_word) - listing.edges.begin();
  if (std::ranges::all_of(words, [&](Vertex v) {
        return std::ranges::count(kPlaceholders, absl::AsciiStrToLower(listing.names[v])) > 0;
      })) {
    return InvalidLine(
        listing.lines[first], Quoted(listing.names[words[0]]),
        " stands among numbered vertices; remove the row, or give the vertex a number");
  }
  if (options.header != Header::kAuto || listing.edges.size() < 2 || words.size() > 2 ||
      !is_word(listing.edges[0].u) || !is_word(listing.edges[0].v) ||
      std::ranges::any_of(std::span(listing.edges).subspan(1), has_word)) {
    return absl::OkStatus();
  }
  return InvalidLine(listing.lines[0],
                     "these words over numbers could be headings or an edge; "
                     "remove the line, or pass `header`");
}

absl::Status CheckRow(const Rows& rows, char separator, const Columns& columns,
                      const TableHead& head) {
  const Fields& cells = rows.cells();
  size_t width = cells.size();
  while (width > columns.width && cells[width - 1].empty()) --width;
  if (width != columns.width) {
    return InvalidLine(rows.line(), width, width == 1 ? " column" : " columns", ", but line ",
                       head.header ? head.header->line : head.body[0].line, " has ", columns.width,
                       separator == ' ' ? kQuoteBlanks : "");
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
                       const Columns& columns, Weights&& weights, Listing& listing) {
  listing = {};
  if (head.body.empty()) return absl::OkStatus();
  listing.Reserve(std::ranges::count(text, '\n') + 1, text);
  Numbering numbering(listing, text.size());
  Rows rows(text, separator);
  while (rows.Next()) {
    if (rows.line() < head.body[0].line) continue;
    KSTEP_RETURN_IF_ERROR(CheckRow(rows, separator, columns, head));
    const Fields& cells = rows.cells();
    double weight = 1;
    if (columns.weight) {
      KSTEP_RETURN_IF_ERROR(weights.Parse(cells[*columns.weight], rows.line(), weight));
    }
    KSTEP_RETURN_IF_ERROR(
        numbering.AddEdge(cells[columns.source], cells[columns.target], weight, rows.line()));
  }
  KSTEP_RETURN_IF_ERROR(rows.status());
  numbering.Finish();
  return weights.Finish();
}

}  // namespace

absl::StatusOr<Listing> ParseTable(absl::string_view text, Format format,
                                   const ReadOptions& options) {
  // Excel's own hint. The empty line that it leaves keeps the lines' numbers.
  const bool hinted = text.size() > 5 && absl::StartsWithIgnoreCase(text, "sep=") &&
                      (absl::ascii_ispunct(text[4]) || text[4] == '\t') &&
                      absl::ascii_isspace(text[5]);
  const char separator = hinted                           ? text[4]
                         : options.format == Format::kTsv ? '\t'
                                                          : FindSeparator(text, format);
  if (hinted) text.remove_prefix(5);
  if (options.vertex_columns.empty() &&
      (options.weight_column.empty() || options.weight_column == "none")) {
    if (auto matrix = ParseMatrix(text, separator, options)) return *std::move(matrix);
  }
  if (options.format == Format::kMatrix) return Invalid("a matrix has no columns to choose");
  KSTEP_ASSIGN_OR_RETURN(const TableHead head, FindHeader(text, separator, options));
  KSTEP_ASSIGN_OR_RETURN(const Columns columns, ChooseColumns(head, separator, options));
  KSTEP_ASSIGN_OR_RETURN(const std::optional<Declared> declared,
                         FindDeclared(text, head.body.empty() ? 0 : head.body[0].line));
  Listing listing;
  const auto read = [&](auto&& weights) {
    return ReadEdges(text, separator, head, columns, weights, listing);
  };
  KSTEP_RETURN_IF_ERROR(columns.attributes ? read(WeightAttributes(options.weight_column))
                                           : ReadWeights(separator, read));
  listing.format = separator == ' '    ? Format::kEdgeList
                   : separator == '\t' ? Format::kTsv
                                       : Format::kCsv;
  for (const SampleRow& title : head.titles) {
    listing.notes.push_back(absl::StrCat("skipped line ", title.line, " as a title"));
  }
  listing.notes.insert(listing.notes.end(), columns.notes.begin(), columns.notes.end());
  KSTEP_RETURN_IF_ERROR(CheckLimits({listing.names.size(), listing.edges.size(),
                                     listing.lines.empty() ? 0 : listing.lines.back()}));
  KSTEP_RETURN_IF_ERROR(CheckWordsAmongNumbers(listing, options));
  MergeSpellings(listing);
  if (declared) KSTEP_RETURN_IF_ERROR(HoldToDeclared(*declared, listing));
  return listing;
}

}  // namespace kstep
