// The formats whose header declares the numbers of vertices and edges.
#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/ascii.h"
#include "common/base/lines.h"
#include "common/formats/listing.h"

namespace kstep {
namespace {

using FieldSpan = std::span<const absl::string_view>;

absl::Status Missing(const Lines& lines, absl::string_view what) {
  return InvalidLine(lines.number(), "the file ends without ", what);
}

// Passes over the lines that start with a c, which DIMACS and its kin use for comments.
bool NextUnremarked(Lines& lines, Fields& fields) {
  while (lines.NextFields(fields)) {
    if (absl::ascii_tolower(fields[0][0]) != 'c') return true;
  }
  return false;
}

absl::StatusOr<Declared> ParseSize(absl::string_view vertices, absl::string_view edges,
                                   const Lines& lines) {
  const std::optional<uint64_t> n = ParseCount(vertices), m = ParseCount(edges);
  if (!n || !m) return Expected(lines, "a header with the numbers of vertices and edges");
  const Declared declared{*n, *m, lines.number()};
  KSTEP_RETURN_IF_ERROR(CheckLimits(declared));
  return declared;
}

// Gathers edges, and holds them to the header.
class DeclaredEdges {
 public:
  DeclaredEdges(Format format, const Declared& declared, absl::string_view text)
      : declared_(declared), first_(format != Format::kQbsolv) {
    listing_.format = format;
    listing_.names = VertexNames::Counting(first_, declared.vertices);
    listing_.Reserve(declared.edges, text);
  }

  Listing& listing() { return listing_; }

  // Ids may be written as real numbers, as numpy.savetxt does.
  absl::Status ParseVertex(absl::string_view field, uint32_t line, Vertex& v) const {
    std::optional<uint64_t> id = ParseCount(field);
    if (!id) {
      const double number = ParseNumber(field).value_or(-1);
      if (number >= 0 && number <= kMaxFileVertices && number == Vertex(number)) id = number;
    }
    if (id && *id - first_ < declared_.vertices) {
      v = *id - first_;
      return absl::OkStatus();
    }
    return InvalidLine(line, "the vertex ", Quoted(field), " is not in ", first_, "..",
                       declared_.vertices + first_ - 1, ", as line ", declared_.line, " declares");
  }

  // Adds "u v" or "u v w", whichever the first edge was.
  absl::Status Add(FieldSpan fields, const Lines& lines) {
    if (columns_ == 0) columns_ = fields.size() == 2 ? 2 : 3;
    if (fields.size() != columns_) {
      return Expected(lines,
                      columns_ == 2 ? "two vertices and no weight" : "two vertices and a weight");
    }
    Edge edge;
    KSTEP_RETURN_IF_ERROR(ParseVertex(fields[0], lines.number(), edge.u));
    KSTEP_RETURN_IF_ERROR(ParseVertex(fields[1], lines.number(), edge.v));
    if (columns_ == 3) KSTEP_RETURN_IF_ERROR(ParseWeight(fields[2], lines.number(), edge.weight));
    listing_.Add(edge, lines.number());
    return absl::OkStatus();
  }

  void set_weighted(bool weighted) { columns_ = weighted ? 3 : 2; }

  // Adds every line that is left.
  absl::StatusOr<Listing> AddRest(Lines& lines) {
    for (Fields fields;
         listing_.edges.size() <= declared_.edges && NextUnremarked(lines, fields);) {
      KSTEP_RETURN_IF_ERROR(Add(fields, lines));
    }
    return Finish(lines);
  }

  absl::StatusOr<Listing> Finish(const Lines& lines) {
    KSTEP_RETURN_IF_ERROR(CheckCount(declared_, listing_, lines.number()));
    return std::move(listing_);
  }

 private:
  const Declared declared_;
  const uint64_t first_;  // The first vertex's id.
  size_t columns_ = 0;
  Listing listing_;
};

// The position of an entry that is listed more often in one direction than, with the same weight,
// in the other.
std::optional<size_t> FindOneWay(const std::vector<Edge>& edges) {
  absl::flat_hash_map<std::tuple<Vertex, Vertex, double>, int> surplus;
  const auto key = [](const Edge& e) {
    return std::tuple(std::min(e.u, e.v), std::max(e.u, e.v), e.weight);
  };
  for (const Edge& edge : edges) {
    if ((surplus[key(edge)] += (edge.u < edge.v) - (edge.u > edge.v)) == 0)
      surplus.erase(key(edge));
  }
  if (surplus.empty()) return std::nullopt;
  return std::ranges::find_if(edges, [&](auto& e) { return surplus.contains(key(e)); }) -
         edges.begin();
}

bool IsBackward(const Edge& edge) { return edge.u > edge.v; }

// A dense matrix, by columns, of which a symmetric one gives the lower triangle. Zero is no edge.
absl::StatusOr<Listing> ParseDenseMatrix(Lines& lines, const Declared& declared, bool symmetric) {
  Listing listing{.format = Format::kMatrixMarket,
                  .lower_triangle = symmetric,
                  .names = VertexNames::Counting(1, declared.vertices)};
  Fields fields;
  for (Vertex column = 0; column < declared.vertices; ++column) {
    for (Vertex row = symmetric ? column : 0; row < declared.vertices; ++row) {
      if (!lines.NextFields(fields))
        return Missing(lines, "the rest of the matrix: it is cut short");
      if (fields.size() != 1) return Expected(lines, "one number");
      Edge edge = {row, column};
      KSTEP_RETURN_IF_ERROR(ParseWeight(fields[0], lines.number(), edge.weight));
      if (edge.weight != 0) listing.Add(edge, lines.number());
    }
  }
  if (lines.NextFields(fields)) return Expected(lines, "the end of the matrix");
  return listing;
}

// What METIS's format code puts on each vertex's line.
struct MetisLine {
  size_t vertex_fields = 0;
  bool weighted = false;
};

std::optional<MetisLine> ParseMetisLine(FieldSpan header) {
  if (header.size() < 2 || header.size() > 4) return std::nullopt;
  const std::optional<uint64_t> code = header.size() > 2 ? ParseCount(header[2]) : 0;
  const std::optional<uint64_t> constraints = header.size() > 3 ? ParseCount(header[3]) : 1;
  if (!code || *code > 111 || *code / 10 % 10 > 1 || *code % 10 > 1) return std::nullopt;
  if (!constraints || *constraints > kMaxTextBytes) return std::nullopt;
  return MetisLine{*code / 100 + *code / 10 % 10 * std::max<uint64_t>(*constraints, 1),
                   *code % 10 == 1};
}

absl::Status AddNeighbors(Vertex u, FieldSpan fields, const MetisLine& layout, const Lines& lines,
                          DeclaredEdges& edges) {
  const size_t step = layout.weighted ? 2 : 1;
  if (fields.size() < layout.vertex_fields ||
      !std::ranges::all_of(fields.first(layout.vertex_fields), [](absl::string_view field) {
        return ParseNumber(field).has_value();
      })) {
    return Expected(lines, "the vertex's own weights first");
  }
  if ((fields.size() - layout.vertex_fields) % step != 0) {
    return Expected(lines, "a weight after each neighbour");
  }
  for (size_t i = layout.vertex_fields; i < fields.size(); i += step) {
    Edge edge{.u = u};
    KSTEP_RETURN_IF_ERROR(edges.ParseVertex(fields[i], lines.number(), edge.v));
    if (layout.weighted)
      KSTEP_RETURN_IF_ERROR(ParseWeight(fields[i + 1], lines.number(), edge.weight));
    edges.listing().Add(edge, lines.number());
  }
  return absl::OkStatus();
}

// Every edge must stand on the lines of both its ends, and be counted once.
absl::Status CheckMetisEdges(const Listing& listing, const Declared& declared) {
  if (const std::optional<size_t> alone = FindOneWay(listing.edges)) {
    const Edge& edge = listing.edges[*alone];
    return InvalidLine(listing.lines[*alone], "vertex ", edge.u + 1, " lists ", edge.v + 1,
                       ", which does not list it back with the same weight");
  }
  // Writers differ on whether a loop counts as none, half or all of an edge.
  const size_t loops = std::ranges::count_if(listing.edges, [](auto& e) { return e.u == e.v; });
  const size_t count = (listing.edges.size() - loops) / 2;
  if (declared.edges < count || declared.edges > count + loops) {
    return InvalidLine(declared.line, "declares ", declared.edges, " edges, but the file has ",
                       count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLimits(const Declared& declared) {
  constexpr char kPast[] = " are past the limit of ";
  const auto [n, m, line] = declared;
  if (n > kMaxFileVertices) return InvalidLine(line, n, " vertices", kPast, kMaxFileVertices);
  if (m > kMaxFileEdges) return InvalidLine(line, m, " edges", kPast, kMaxFileEdges);
  if (n <= 2 * m + kMaxIsolatedVertices) return absl::OkStatus();
  return InvalidLine(line, n, " vertices with ", m, " edges", kPast, kMaxIsolatedVertices,
                     " vertices that have no edge");
}

absl::Status CheckCount(const Declared& declared, const Listing& listing, uint32_t last_line) {
  const size_t count = listing.edges.size();
  if (count == declared.edges) return absl::OkStatus();
  if (count > declared.edges) {
    return InvalidLine(listing.lines[declared.edges], "more edges than the ", declared.edges,
                       " that line ", declared.line, " declares");
  }
  return InvalidLine(last_line, "the file is cut short, after ", count, " of the ", declared.edges,
                     " edges that line ", declared.line, " declares");
}

absl::StatusOr<Listing> ParseGset(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  if (!NextUnremarked(lines, fields)) return Missing(lines, "a header");
  if (fields.size() < 2 || fields.size() > 3 || !ParseNumber(fields.back())) {
    return Expected(lines, "a header with the numbers of vertices and edges");
  }
  KSTEP_ASSIGN_OR_RETURN(const Declared declared, ParseSize(fields[0], fields[1], lines));
  return DeclaredEdges(Format::kGset, declared, text).AddRest(lines);
}

absl::StatusOr<Listing> ParseDimacs(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  const auto kind = [&] { return absl::ascii_tolower(fields[0][0]); };
  if (!NextUnremarked(lines, fields)) return Missing(lines, "a line \"p edge VERTICES EDGES\"");
  if (fields.size() != 4 || kind() != 'p') return Expected(lines, "\"p edge VERTICES EDGES\"");
  KSTEP_ASSIGN_OR_RETURN(const Declared declared, ParseSize(fields[2], fields[3], lines));

  DeclaredEdges edges(Format::kDimacs, declared, text);
  Listing& listing = edges.listing();
  bool has_vertex_lines = false;
  while (listing.edges.size() <= 2 * declared.edges && NextUnremarked(lines, fields)) {
    if (fields[0].size() == 1 && (kind() == 'e' || kind() == 'a')) {
      KSTEP_RETURN_IF_ERROR(edges.Add(FieldSpan(fields).subspan(1), lines));
    } else if (fields[0].size() == 1 && (kind() == 'n' || kind() == 'v')) {
      has_vertex_lines = true;
    } else {
      return Expected(lines, "an edge, \"e U V\" or \"e U V WEIGHT\"");
    }
  }
  if (has_vertex_lines) listing.notes.emplace_back("ignored the lines that describe vertices");
  // Where edges are listed both ways, some headers count lines and others count edges.
  if (listing.edges.size() == 2 * declared.edges && !FindOneWay(listing.edges)) {
    return std::move(listing);
  }
  return edges.Finish(lines);
}

absl::StatusOr<Listing> ParseQbsolv(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  if (!NextUnremarked(lines, fields) || fields.size() != 6 || fields[1] != "qubo") {
    return Expected(lines, "\"p qubo TOPOLOGY VARIABLES DIAGONALS COUPLERS\"");
  }
  KSTEP_ASSIGN_OR_RETURN(const Declared diagonal, ParseSize("0", fields[4], lines));
  KSTEP_ASSIGN_OR_RETURN(const Declared couplers, ParseSize("0", fields[5], lines));
  KSTEP_ASSIGN_OR_RETURN(
      const Declared declared,
      ParseSize(fields[3], absl::StrCat(diagonal.edges + couplers.edges), lines));
  DeclaredEdges edges(Format::kQbsolv, declared, text);
  edges.listing().kind = ProblemKind::kQubo;
  edges.set_weighted(true);
  return edges.AddRest(lines);
}

absl::StatusOr<Listing> ParseMatrixMarket(absl::string_view text) {
  Lines lines(text);
  while (lines.Next() && absl::StripAsciiWhitespace(lines.line()).empty()) continue;
  std::string banner = absl::AsciiStrToLower(lines.line());
  std::erase(banner, '%');
  Fields fields;
  SplitAtBlanks(banner, fields);
  if (fields.size() != 5 || fields[0] != "matrixmarket" || fields[1] != "matrix" ||
      (fields[2] != "coordinate" && fields[2] != "array")) {
    return Expected(lines, "\"%%MatrixMarket matrix coordinate FIELD SYMMETRY\"");
  }
  const bool dense = fields[2] == "array";
  const absl::string_view field = fields[3], symmetry = fields[4];
  if ((field != "pattern" && field != "integer" && field != "real" && field != "double" &&
       field != "unsigned-integer") ||
      (symmetry != "symmetric" && symmetry != "general")) {
    return InvalidLine(
        lines.number(), "a matrix that is ", Quoted(field), " and ", Quoted(symmetry),
        " is no graph: it must be pattern, integer or real, and symmetric or general");
  }

  if (!lines.NextFields(fields)) return Missing(lines, "the matrix's size");
  if (fields.size() != (dense ? 2 : 3)) return Expected(lines, "the matrix's size");
  KSTEP_ASSIGN_OR_RETURN(const Declared declared,
                         ParseSize(fields[0], dense ? "0" : fields[2], lines));
  if (ParseCount(fields[1]) != declared.vertices) return Expected(lines, "a square matrix");
  if (dense) return ParseDenseMatrix(lines, declared, symmetry == "symmetric");
  DeclaredEdges edges(Format::kMatrixMarket, declared, text);
  edges.set_weighted(field != "pattern");
  edges.listing().lower_triangle = symmetry == "symmetric";
  return edges.AddRest(lines);
}

absl::StatusOr<Listing> ParseMetis(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  if (!lines.NextFields(fields)) return Missing(lines, "a header");
  const std::optional<MetisLine> layout = ParseMetisLine(fields);
  if (!layout) return Expected(lines, "a METIS header, \"VERTICES EDGES [CODE [WEIGHTS]]\"");
  KSTEP_ASSIGN_OR_RETURN(const Declared declared, ParseSize(fields[0], fields[1], lines));

  DeclaredEdges edges(Format::kMetis, declared, text);
  Listing& listing = edges.listing();
  listing.Reserve(2 * declared.edges, text);
  Vertex u = 0;
  while (u < declared.vertices && lines.Next()) {
    SplitAtBlanks(lines.line(), fields);
    if (fields.empty() && !absl::StripAsciiWhitespace(lines.line()).empty())
      continue;  // A comment.
    KSTEP_RETURN_IF_ERROR(AddNeighbors(u++, fields, *layout, lines, edges));
  }
  // Editors strip the empty lines of isolated vertices from a file's end. No edge is lost by that.
  if (u < declared.vertices &&
      (listing.edges.size() < 2 * declared.edges || layout->vertex_fields > 0)) {
    return InvalidLine(lines.number(), "the file is cut short, after ", u, " of the ",
                       declared.vertices, " vertices that line ", declared.line, " declares");
  }
  if (lines.NextFields(fields)) {
    return InvalidLine(lines.number(), "more vertices than the ", declared.vertices, " that line ",
                       declared.line, " declares");
  }
  KSTEP_RETURN_IF_ERROR(CheckMetisEdges(listing, declared));
  if (layout->vertex_fields > 0) listing.notes.emplace_back("ignored the vertices' own weights");
  // The second mention of an edge is no repeat.
  size_t i = 0;
  std::erase_if(listing.lines, [&](uint32_t) { return IsBackward(listing.edges[i++]); });
  std::erase_if(listing.edges, IsBackward);
  return std::move(listing);
}

}  // namespace kstep
