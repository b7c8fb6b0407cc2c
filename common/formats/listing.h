// The readers of each format. Their errors name the line, and the caller adds the file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/problem_file.h"

namespace kstep {

// A graph as its file lists it, loops and repeats included.
struct Listing {
  void Add(const Edge& edge, uint32_t line) {
    edges.push_back(edge);
    lines.push_back(line);
  }
  // Makes room for `count` edges, or as many as `text` can hold.
  void Reserve(size_t count, absl::string_view text) {
    edges.reserve(std::min(count, text.size() / 4));
    lines.reserve(edges.capacity());
  }

  Format format = Format::kAuto;
  std::optional<ProblemKind> kind;  // If the file says.
  bool lower_triangle = false;      // Of a symmetric matrix.
  VertexNames names;
  std::vector<Edge> edges;
  std::vector<uint32_t> lines;  // Where each edge stands.
  std::vector<std::string> notes;
};

// What a header says.
struct Declared {
  uint64_t vertices = 0;
  uint64_t edges = 0;
  uint32_t line = 0;
};

// Refuses sizes past the limits.
absl::Status CheckLimits(const Declared& declared);

// Refuses a listing with more or fewer edges than were declared. The file ended at `last_line`.
absl::Status CheckCount(const Declared& declared, const Listing& listing, uint32_t last_line);

// Names a format that is not read, from a file's first bytes, unless `options` state a format.
absl::Status RefuseForeign(absl::string_view bytes, absl::string_view name,
                           const ReadOptions& options);

// In the format that `options` names, or else the one that `name` and the first lines show.
absl::StatusOr<Listing> ParseAnyFormat(absl::string_view text, absl::string_view name,
                                       const ReadOptions& options);

// Formats that declare their size, and number their vertices.
absl::StatusOr<Listing> ParseGset(absl::string_view text);
absl::StatusOr<Listing> ParseDimacs(absl::string_view text);
absl::StatusOr<Listing> ParseMatrixMarket(absl::string_view text);
absl::StatusOr<Listing> ParseMetis(absl::string_view text);
absl::StatusOr<Listing> ParseQbsolv(absl::string_view text);

// An edge a row, or a matrix. `format` is the one that the options or the file's name give.
absl::StatusOr<Listing> ParseTable(absl::string_view text, Format format,
                                   const ReadOptions& options);

// Nothing if the table is no matrix, unless `options` say that it is.
std::optional<absl::StatusOr<Listing>> ParseMatrix(absl::string_view text, char separator,
                                                   const ReadOptions& options);

// Makes one vertex of "2" and "2.0" where all names are numbers, and of names that look the same.
void MergeSpellings(Listing& listing);

}  // namespace kstep
