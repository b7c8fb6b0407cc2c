// Telling a file's format from its name and its first lines.
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/names.h"
#include "common/formats/layout.h"
#include "common/formats/listing.h"
#include "common/formats/text.h"

namespace kstep {
namespace {

Format FormatOfName(absl::string_view name) {
  constexpr std::pair<absl::string_view, Format> kExtensions[] = {
      {".gset", Format::kGset},        {".rudy", Format::kGset},
      {".rud", Format::kGset},         {".col", Format::kDimacs},
      {".clq", Format::kDimacs},       {".dimacs", Format::kDimacs},
      {".mtx", Format::kMatrixMarket}, {".graph", Format::kMetis},
      {".metis", Format::kMetis},      {".edgelist", Format::kEdgeList},
      {".edges", Format::kEdgeList},   {".el", Format::kEdgeList},
      {".ncol", Format::kEdgeList},    {".csv", Format::kCsv},
      {".tsv", Format::kTsv},          {".tab", Format::kTsv}};
  const std::string lower = absl::AsciiStrToLower(name);
  for (const auto& [extension, format] : kExtensions) {
    if (absl::EndsWith(absl::StripSuffix(lower, ".gz"), extension)) return format;
  }
  return Format::kAuto;
}

// The formats that announce themselves.
absl::StatusOr<Format> FormatOfOpening(absl::string_view text) {
  constexpr std::pair<absl::string_view, absl::string_view> kForeign[] = {
      {"<?xml", "XML"},
      {"<graphml", "GraphML"},
      {"<gexf", "GEXF"},
      {"<!doctype", "HTML"},
      {"<html", "HTML"},
      {"graph [", "GML"},
      {"graph\n[", "GML"},
      {"creator \"", "GML"},
      {"graph {", "DOT"},
      {"digraph ", "DOT"},
      {"strict graph", "DOT"},
      {"*vertices", "Pajek"},
      {"*network", "Pajek"},
      {"{\"", "JSON"},
      {"{\n", "JSON"},
      {"[[", "JSON"},
      {"[{", "JSON"},
      {"[\n", "JSON"},
      {"version https://git-lfs", "a Git LFS pointer"}};
  const std::string opening =
      absl::AsciiStrToLower(absl::StripLeadingAsciiWhitespace(text).substr(0, 40));
  for (const auto& [prefix, kind] : kForeign) {
    if (absl::StartsWith(opening, prefix)) {
      return InvalidLine(1, "this looks like ", kind, "; save the graph as an edge list or CSV");
    }
  }
  if (opening.starts_with("%%matrixmarket") || opening.starts_with("%matrixmarket")) {
    return Format::kMatrixMarket;
  }
  Fields fields;
  for (Lines lines(text); lines.NextFields(fields);) {
    if (absl::ascii_tolower(fields[0][0]) == 'c' && (fields[0].size() == 1 || lines.number() > 1)) {
      continue;
    }
    const bool problem = fields.size() == 4 && absl::EqualsIgnoreCase(fields[0], "p") &&
                         !ParseNumber(fields[1]) && ParseCount(fields[2]) && ParseCount(fields[3]);
    return problem ? Format::kDimacs : Format::kAuto;
  }
  return Format::kAuto;
}

absl::StatusOr<Listing> ParseTableAs(Format format, absl::string_view text,
                                     const ReadOptions& options) {
  // Excel's own hint. The empty line that it leaves keeps the lines' numbers.
  if (text.size() > 5 && absl::StartsWithIgnoreCase(text, "sep=") &&
      (absl::ascii_ispunct(text[4]) || text[4] == '\t') && (text[5] == '\n' || text[5] == '\r')) {
    return ParseTable(text.substr(5), text[4], options);
  }
  return ParseTable(text, options.format == Format::kTsv ? '\t' : FindSeparator(text, format),
                    options);
}

absl::StatusOr<Listing> ParseAs(Format format, absl::string_view text, const ReadOptions& options) {
  switch (format) {
    case Format::kGset:
      return ParseGset(text);
    case Format::kDimacs:
      return ParseDimacs(text);
    case Format::kMatrixMarket:
      return ParseMatrixMarket(text);
    case Format::kMetis:
      return ParseMetis(text);
    default:
      return ParseTableAs(format, text, options);
  }
}

// The same, for a format that nobody named: an error says which was assumed.
absl::StatusOr<Listing> ParseAssuming(Format format, absl::string_view text,
                                      const ReadOptions& options) {
  absl::StatusOr<Listing> listing = ParseAs(format, text, options);
  if (listing.ok() || absl::StrContains(listing.status().message(), "--")) return listing;
  return Invalid(listing.status().message(), " (read as ", AbslUnparseFlag(format),
                 "; --format can say otherwise)");
}

struct Body {
  size_t lines = 0;
  bool has_zero = false;
};

// The lines that are left, if they all start with two ids up to n.
std::optional<Body> BodyWithin(Lines lines, uint64_t n) {
  Body body;
  for (Fields fields; lines.NextFields(fields); ++body.lines) {
    if (fields.size() < 2 && lines.rest().empty()) break;  // Cut in the middle of a line.
    if (fields.size() < 2) return std::nullopt;
    const std::optional<uint64_t> u = ParseCount(fields[0]), v = ParseCount(fields[1]);
    if (!u || !v || std::max(*u, *v) > n) return std::nullopt;
    body.has_zero |= std::min(*u, *v) == 0;
  }
  return body;
}

// A file whose first line, `header`, starts with two counts. Gset, METIS and edge lists all can.
absl::StatusOr<Listing> ParseCounted(absl::string_view text, const Lines& lines,
                                     const Fields& header, const ReadOptions& options) {
  const uint64_t n = *ParseCount(header[0]), m = *ParseCount(header[1]);
  const auto either = [&](absl::string_view formats) {
    return InvalidLine(lines.number(), "this could be an edge, or a header for ", n,
                       " vertices and ", m, " edges", formats);
  };
  Fields second;
  if (!Lines(lines).NextFields(second)) second.clear();
  if (m == 0 && second.empty() && header.size() <= 3)
    return ParseAssuming(Format::kGset, text, options);

  if (header.size() == 2 && second.size() == 3) {
    absl::StatusOr<Listing> gset = ParseAssuming(Format::kGset, text, options);
    if (gset.ok()) return gset;
    absl::StatusOr<Listing> metis = ParseMetis(text);
    return metis.ok() ? std::move(metis) : std::move(gset);
  }
  absl::StatusOr<Listing> metis = ParseMetis(text);
  if (metis.ok()) {
    if (!ParseTable(text, ' ', options).ok()) return metis;
    return either("; pass --format=metis, --format=gset or --format=edgelist");
  }
  const bool may_be_header =
      header.size() <= 3 && (header.size() == second.size() || second.empty());
  const std::optional<Body> body = may_be_header ? BodyWithin(lines, n) : std::nullopt;
  if (body && body->lines == m && header.size() == 3 && !body->has_zero) {
    return ParseAssuming(Format::kGset, text, options);
  }
  if (!body || m > 0.5 * n * (n - 1.0)) return ParseAssuming(Format::kEdgeList, text, options);
  if (body->lines == m) {
    return either(body->has_zero
                      ? "; if it is a header, remove it, and if not, pass --format=edgelist"
                      : "; pass --format=gset or --format=edgelist");
  }
  // As an edge, the line would name the highest vertex. That is likely only if the ids descend.
  const bool descends = !second.empty() && ParseCount(second[0]).value_or(0) + 1 >= n;
  if (m > n || (body->lines < m && (body->lines == 0 || body->lines >= 10) && !descends)) {
    return either(absl::StrCat(", but then ", body->lines,
                               " edges follow it, and the file is cut short or miscounted; if it "
                               "is an edge, pass --format=edgelist"));
  }
  return ParseAssuming(Format::kEdgeList, text, options);
}

}  // namespace

absl::StatusOr<Listing> ParseAnyFormat(absl::string_view text, absl::string_view name,
                                       const ReadOptions& options) {
  if (options.format != Format::kAuto) return ParseAs(options.format, text, options);
  KSTEP_ASSIGN_OR_RETURN(const Format announced, FormatOfOpening(text));
  if (announced != Format::kAuto) return ParseAs(announced, text, options);
  const Format named = FormatOfName(name);
  if (named == Format::kCsv || named == Format::kTsv) return ParseAs(named, text, options);
  if (named != Format::kAuto) return ParseAssuming(named, text, options);

  Lines lines(text);
  Fields first;
  bool remarks = false;
  while (lines.NextFields(first) && first[0] == "c") remarks = true;
  if (first.size() >= 2 && ParseCount(first[0]) && ParseCount(first[1]) &&
      options.header == Header::kAuto && options.vertex_columns.empty()) {
    if (!remarks) return ParseCounted(text, lines, first, options);
    if (absl::StatusOr<Listing> gset = ParseGset(text); gset.ok()) return gset;
  }
  return ParseAs(Format::kEdgeList, text, options);
}

}  // namespace kstep
