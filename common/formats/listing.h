// The readers of each format. Their errors name the line, and the caller adds the file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/graph_file.h"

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

// In the format that `options` names, or else the one that `name` and the first lines show.
absl::StatusOr<Listing> ParseAnyFormat(absl::string_view text, absl::string_view name,
                                       const ReadOptions& options);

// Formats that declare their size, and number their vertices from 1.
absl::StatusOr<Listing> ParseGset(absl::string_view text);
absl::StatusOr<Listing> ParseDimacs(absl::string_view text);
absl::StatusOr<Listing> ParseMatrixMarket(absl::string_view text);
absl::StatusOr<Listing> ParseMetis(absl::string_view text);

// An edge a row, with columns parted by `separator`, or by blanks if that is ' '.
absl::StatusOr<Listing> ParseTable(absl::string_view text, char separator,
                                   const ReadOptions& options);

// Makes one vertex of "2" and "2.0" where all names are numbers, and of names that look the same.
void MergeSpellings(Listing& listing);

}  // namespace kstep
