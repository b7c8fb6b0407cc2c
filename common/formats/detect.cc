// Telling a file's format from its name and its first lines.
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/lines.h"
#include "common/base/names.h"
#include "common/formats/listing.h"

namespace kstep {
namespace {

Format FormatOfName(absl::string_view name) {
  constexpr std::pair<Format, absl::string_view> kExtensions[] = {
      {Format::kGset, ".gset .rudy .rud"},
      {Format::kDimacs, ".col .clq .dimacs"},
      {Format::kMatrixMarket, ".mtx"},
      {Format::kMetis, ".graph .metis"},
      {Format::kCsv, ".csv"},
      {Format::kEdgeList, ".edgelist .edges .el .ncol"},
      {Format::kTsv, ".tsv .tab"},
      {Format::kCoo, ".coo"},
      {Format::kQbsolv, ".qubo"}};
  const std::string lower = absl::AsciiStrToLower(name);
  for (const auto& [format, extensions] : kExtensions) {
    for (const absl::string_view extension : absl::StrSplit(extensions, ' ')) {
      if (absl::EndsWith(absl::StripSuffix(lower, ".gz"), extension)) return format;
    }
  }
  return Format::kAuto;
}

// What the comments at the top of dimod's COO text say, in lower case.
std::string FindVartype(absl::string_view text) {
  for (Lines lines(text); lines.Next();) {
    std::string line = absl::AsciiStrToLower(lines.line().substr(0, 1000));
    std::erase_if(line, absl::ascii_isspace);
    if (!line.empty() && line[0] != '#') break;
    std::ranges::replace(line, ':', '=');
    if (const size_t at = line.find("vartype="); at != line.npos) return line.substr(at);
  }
  return "";
}

absl::StatusOr<Listing> ParseCoo(absl::string_view text) {
  Fields first;
  if (Lines lines(text); lines.NextFields(first) && first.size() == 2)
    return Expected(lines, "i j w");
  const ReadOptions columns = {.weight_column = "3", .vertex_columns = {"1", "2"}};
  KSTEP_ASSIGN_OR_RETURN(Listing listing, ParseTable(text, Format::kCoo, columns));
  listing.format = Format::kCoo;
  if (FindVartype(text).starts_with("vartype=binary")) listing.kind = ProblemKind::kQubo;
  if (FindVartype(text).starts_with("vartype=spin")) listing.kind = ProblemKind::kIsing;
  return listing;
}

// The formats that announce themselves.
Format FormatOfOpening(absl::string_view text) {
  const absl::string_view opening = absl::StripLeadingAsciiWhitespace(text);
  if (absl::StartsWithIgnoreCase(absl::StripPrefix(opening, "%%"), "matrixmarket ") ||
      absl::StartsWithIgnoreCase(opening, "%matrixmarket")) {
    return Format::kMatrixMarket;
  }
  if (!FindVartype(text).empty()) return Format::kCoo;
  Fields fields;
  for (Lines lines(text); lines.NextFields(fields);) {
    if (absl::ascii_tolower(fields[0][0]) == 'c' && (fields[0].size() == 1 || lines.number() > 1)) {
      continue;
    }
    if (fields.size() < 4 || !absl::EqualsIgnoreCase(fields[0], "p")) break;
    if (fields.size() == 6 && fields[1] == "qubo") return Format::kQbsolv;
    const bool counts = fields.size() == 4 && ParseCount(fields[2]) && ParseCount(fields[3]);
    return counts && !ParseNumber(fields[1]) ? Format::kDimacs : Format::kAuto;
  }
  return Format::kAuto;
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
    case Format::kQbsolv:
      return ParseQbsolv(text);
    case Format::kCoo:
      return ParseCoo(text);
    default:
      return ParseTable(text, format, options);
  }
}

// For a format that nobody named: an error says which was assumed.
absl::StatusOr<Listing> Assuming(Format format, absl::StatusOr<Listing> listing) {
  if (listing.ok() || absl::StrContains(listing.status().message(), '`')) return listing;
  return Invalid(listing.status().message(), " (read as ", AbslUnparseFlag(format),
                 "; `format` can say otherwise)");
}

// How many lines are left, if they all start with two ids up to n.
std::optional<size_t> CountEdgesWithin(Lines lines, uint64_t n) {
  size_t count = 0;
  for (Fields fields; lines.NextFields(fields); ++count) {
    if (fields.size() < 2 || ParseCount(fields[0]).value_or(n + 1) > n ||
        ParseCount(fields[1]).value_or(n + 1) > n) {
      return std::nullopt;
    }
  }
  return count;
}

// A file whose first line, `first`, starts with two counts. Gset, METIS and edge lists all can.
absl::StatusOr<Listing> ParseCounted(absl::string_view text, const Lines& lines,
                                     const Fields& first, const ReadOptions& options) {
  const uint64_t n = *ParseCount(first[0]), m = *ParseCount(first[1]);
  const auto doubt = [&](const auto&... cure) {
    return InvalidLine(lines.number(), "this could be an edge, or a header for ", n,
                       " vertices and ", m, " edges", cure...);
  };
  Fields second;
  if (!Lines(lines).NextFields(second)) second.clear();
  // An edge would have as many fields as the next.
  if ((first.size() == 2 && second.size() == 3) ||
      (m == 0 && second.empty() && first.size() <= 3)) {
    absl::StatusOr<Listing> gset = Assuming(Format::kGset, ParseGset(text));
    if (gset.ok()) return gset;
    absl::StatusOr<Listing> metis = ParseMetis(text);
    return metis.ok() ? std::move(metis) : std::move(gset);
  }
  if (absl::StatusOr<Listing> metis = ParseMetis(text); metis.ok()) {
    if (!ParseTable(text, Format::kEdgeList, options).ok()) return metis;
    return doubt("; pass `format=metis`, `format=gset` or `format=edgelist`");
  }
  const bool alike = first.size() <= 3 && (first.size() == second.size() || second.empty());
  const std::optional<size_t> edges = alike ? CountEdgesWithin(lines, n) : std::nullopt;
  if (edges == m && (first.size() == 3 || m <= 0.5 * n * (n - 1.0))) {
    absl::StatusOr<Listing> gset = ParseGset(text);
    // As an edge, the line would name a vertex that a gap parts from all the others.
    if (gset.ok() && first.size() == 3 && m > n + 1) return gset;
    return doubt(gset.ok() ? "; pass `format=gset` or `format=edgelist`"
                           : "; if it is a header, remove it, and if not, pass `format=edgelist`");
  }
  // As an edge, the line would name the highest vertex. That is likely only if the ids descend.
  const bool descends = !second.empty() && ParseCount(second[0]).value_or(0) + 1 >= n;
  if (edges && m <= 0.5 * n * (n - 1.0) &&
      (m > n || (edges < m && (edges == 0 || edges >= 10) && !descends))) {
    return doubt(", but then ", *edges, " edges follow it, and the file is cut short or ",
                 "miscounted; if it is an edge, pass `format=edgelist`");
  }
  return Assuming(Format::kEdgeList, ParseTable(text, Format::kEdgeList, options));
}

}  // namespace

absl::StatusOr<Listing> ParseAnyFormat(absl::string_view text, absl::string_view name,
                                       const ReadOptions& options) {
  const Format stated = options.format != Format::kAuto ? options.format : FormatOfOpening(text);
  if (stated != Format::kAuto) return ParseAs(stated, text, options);
  const Format named = FormatOfName(name);
  if (named == Format::kCsv || named == Format::kTsv) return ParseAs(named, text, options);
  if (named != Format::kAuto) return Assuming(named, ParseAs(named, text, options));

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
