// The formats whose header declares the numbers of vertices and edges.
#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/formats/listing.h"
#include "common/formats/text.h"

namespace kstep {
namespace {

using FieldSpan = std::span<const absl::string_view>;

absl::Status Expected(const Lines& lines, absl::string_view form) {
  return InvalidLine(lines.number(), "expected ", form, ", not ",
                     Quoted(absl::StripAsciiWhitespace(lines.line())));
}

absl::Status Missing(const Lines& lines, absl::string_view what) {
  return InvalidLine(lines.number(), "the file ends without ", what);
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
      : declared_(declared) {
    listing_.format = format;
    listing_.names = VertexNames::Counting(1, declared.vertices);
    listing_.Reserve(declared.edges, text);
  }

  Listing& listing() { return listing_; }

  // Ids may be written as real numbers, as numpy.savetxt does.
  absl::Status ParseVertex(absl::string_view field, uint32_t line, Vertex& v) const {
    std::optional<uint64_t> id = ParseCount(field);
    if (!id) {
      const double number = ParseNumber(field).value_or(0);
      if (number >= 1 && number <= kMaxFileVertices && number == Vertex(number)) id = number;
    }
    if (id && *id - 1 < declared_.vertices) {
      v = *id - 1;
      return absl::OkStatus();
    }
    return InvalidLine(line, "the vertex ", Quoted(field), " is not in 1..", declared_.vertices,
                       ", as line ", declared_.line, " declares");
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
    if (columns_ == 3) {
      const std::optional<double> weight = ParseNumber(fields[2]);
      if (!weight) return BadWeight(lines.number(), fields[2]);
      edge.weight = *weight;
    }
    listing_.Add(edge, lines.number());
    return absl::OkStatus();
  }

  void set_weighted(bool weighted) { columns_ = weighted ? 3 : 2; }

  // Adds every line that is left.
  absl::StatusOr<Listing> AddRest(Lines& lines) {
    for (Fields fields; listing_.edges.size() <= declared_.edges && lines.NextFields(fields);) {
      KSTEP_RETURN_IF_ERROR(Add(fields, lines));
    }
    return Finish(lines);
  }

  absl::StatusOr<Listing> Finish(const Lines& lines) {
    const size_t count = listing_.edges.size();
    if (count > declared_.edges) {
      return InvalidLine(listing_.lines[declared_.edges], "more edges than the ", declared_.edges,
                         " that line ", declared_.line, " declares");
    }
    if (count < declared_.edges) {
      return InvalidLine(lines.number(), "the file is cut short, after ", count, " of the ",
                         declared_.edges, " edges that line ", declared_.line, " declares");
    }
    return std::move(listing_);
  }

 private:
  const Declared declared_;
  size_t columns_ = 0;
  Listing listing_;
};

// Whether each edge is listed as often in one direction as in the other, with the same weights.
// If not, gives the position of an entry that has no partner.
std::optional<size_t> FindOneWay(const std::vector<Edge>& edges) {
  const auto key = [&](uint32_t i) {
    const auto [u, v, weight] = edges[i];
    return std::tuple(std::min(u, v), std::max(u, v), weight);
  };
  std::vector<uint32_t> up, down;
  for (uint32_t i = 0; i < edges.size(); ++i) {
    if (edges[i].u != edges[i].v) (edges[i].u < edges[i].v ? up : down).push_back(i);
  }
  std::ranges::sort(up, {}, key);
  std::ranges::sort(down, {}, key);
  const auto [a, b] = std::ranges::mismatch(up, down, {}, key, key);
  if (a == up.end() && b == down.end()) return std::nullopt;
  return b == down.end() || (a != up.end() && key(*a) < key(*b)) ? *a : *b;
}

// A dense matrix, by columns, of which a symmetric one gives the lower triangle. Zero is no edge.
absl::StatusOr<Listing> ParseDenseMatrix(Lines& lines, const Declared& declared, bool symmetric) {
  Listing listing{.format = Format::kMatrixMarket,
                  .names = VertexNames::Counting(1, declared.vertices)};
  Fields fields;
  for (Vertex column = 0; column < declared.vertices; ++column) {
    for (Vertex row = symmetric ? column : 0; row < declared.vertices; ++row) {
      if (!lines.NextFields(fields))
        return Missing(lines, "the rest of the matrix: it is cut short");
      if (fields.size() != 1) return Expected(lines, "one number");
      const std::optional<double> weight = ParseNumber(fields[0]);
      if (!weight) return BadWeight(lines.number(), fields[0]);
      if (*weight != 0) listing.Add({row, column, *weight}, lines.number());
    }
  }
  if (lines.NextFields(fields)) return Expected(lines, "the end of the matrix");
  return listing;
}

// What METIS's format code puts on each vertex's line.
struct MetisLayout {
  size_t vertex_fields = 0;
  bool weighted = false;
};

std::optional<MetisLayout> ParseMetisLayout(FieldSpan header) {
  if (header.size() < 2 || header.size() > 4) return std::nullopt;
  const std::optional<uint64_t> code = header.size() > 2 ? ParseCount(header[2]) : 0;
  const std::optional<uint64_t> constraints = header.size() > 3 ? ParseCount(header[3]) : 1;
  if (!code || *code > 111 || *code / 10 % 10 > 1 || *code % 10 > 1) return std::nullopt;
  if (!constraints || *constraints > kMaxTextBytes) return std::nullopt;
  return MetisLayout{*code / 100 + *code / 10 % 10 * std::max<uint64_t>(*constraints, 1),
                     *code % 10 == 1};
}

absl::Status AddMetisLine(Vertex u, FieldSpan fields, const MetisLayout& layout, const Lines& lines,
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
    if (layout.weighted) {
      const std::optional<double> weight = ParseNumber(fields[i + 1]);
      if (!weight) return BadWeight(lines.number(), fields[i + 1]);
      edge.weight = *weight;
    }
    edges.listing().Add(edge, lines.number());
  }
  return absl::OkStatus();
}

// Every edge must stand on the lines of both its ends, and be counted once.
absl::Status CheckMetisEdges(const Listing& listing, const Declared& declared) {
  std::vector<Edge> simple = listing.edges;
  const Simplified simplified = Simplify(declared.vertices, simple);
  if (simplified.ambiguous || simplified.mirrored != simple.size()) {
    if (const std::optional<size_t> alone = FindOneWay(listing.edges)) {
      const Edge& edge = listing.edges[*alone];
      return InvalidLine(listing.lines[*alone], "vertex ", edge.u + 1, " lists ", edge.v + 1,
                         ", which does not list it back with the same weight");
    }
  }
  // Writers differ on whether a loop counts as none, half or all of an edge.
  const size_t count = (listing.edges.size() - simplified.loops) / 2;
  if (declared.edges < count || declared.edges > count + simplified.loops) {
    return InvalidLine(declared.line, "declares ", declared.edges, " edges, but the file has ",
                       count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLimits(const Declared& declared) {
  if (declared.vertices > kMaxFileVertices) {
    return InvalidLine(declared.line, declared.vertices, " vertices are past the limit of ",
                       kMaxFileVertices);
  }
  if (declared.edges > kMaxFileEdges) {
    return InvalidLine(declared.line, declared.edges, " edges are past the limit of ",
                       kMaxFileEdges);
  }
  if (declared.vertices > 2 * declared.edges + kMaxIsolatedVertices) {
    return InvalidLine(declared.line, declared.vertices, " vertices with ", declared.edges,
                       " edges are past the limit of ", kMaxIsolatedVertices,
                       " vertices that have no edge");
  }
  return absl::OkStatus();
}

absl::StatusOr<Listing> ParseGset(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  do {
    if (!lines.NextFields(fields)) return Missing(lines, "a header");
  } while (fields[0] == "c");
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
  do {
    if (!lines.NextFields(fields)) return Missing(lines, "a line \"p edge VERTICES EDGES\"");
  } while (kind() == 'c');
  if (fields.size() != 4 || kind() != 'p') return Expected(lines, "\"p edge VERTICES EDGES\"");
  KSTEP_ASSIGN_OR_RETURN(const Declared declared, ParseSize(fields[2], fields[3], lines));

  DeclaredEdges edges(Format::kDimacs, declared, text);
  Listing& listing = edges.listing();
  bool has_vertex_lines = false;
  while (listing.edges.size() <= 2 * declared.edges && lines.NextFields(fields)) {
    if (kind() == 'c') continue;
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
  return edges.AddRest(lines);
}

absl::StatusOr<Listing> ParseMetis(absl::string_view text) {
  Lines lines(text);
  Fields fields;
  if (!lines.NextFields(fields)) return Missing(lines, "a header");
  const std::optional<MetisLayout> layout = ParseMetisLayout(fields);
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
    KSTEP_RETURN_IF_ERROR(AddMetisLine(u++, fields, *layout, lines, edges));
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
  // The second mention of an edge is the format's, and no repeat.
  size_t kept = 0;
  for (size_t i = 0; i < listing.edges.size(); ++i) {
    if (listing.edges[i].u > listing.edges[i].v) continue;
    listing.edges[kept] = listing.edges[i];
    listing.lines[kept++] = listing.lines[i];
  }
  listing.edges.resize(kept);
  listing.lines.resize(kept);
  return std::move(listing);
}

}  // namespace kstep
