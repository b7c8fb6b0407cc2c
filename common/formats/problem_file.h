// Reading problems from files as users have them. docs/formats.md gives the rules.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/formats/vertex_names.h"
#include "common/graph/edges.h"
#include "common/graph/problem_type.h"

namespace kstep {

inline constexpr size_t kMaxFileVertices = 100'000'000;
inline constexpr size_t kMaxFileEdges = 100'000'000;
// How many more vertices a header may declare than the file's edges have ends.
inline constexpr size_t kMaxIsolatedVertices = 5'000'000;

enum class Format {
  kAuto,
  kGset,
  kDimacs,
  kMatrixMarket,
  kMetis,
  kEdgeList,
  kCsv,
  kTsv,
  kMatrix,
  kCoo,
  kQbsolv
};
inline auto Names(Format) {
  return std::array{"auto", "gset", "dimacs", "mtx", "metis", "edgelist",
                    "csv",  "tsv",  "matrix", "coo", "qubo"};
}

// Whether ReadOptions's columns and header mean anything in this format.
inline bool HasColumns(Format format) {
  return format == Format::kEdgeList || format == Format::kCsv || format == Format::kTsv ||
         format == Format::kMatrix;
}

// Whether the first row of an edge list or table holds the columns' headings.
enum class Header { kAuto, kYes, kNo };
inline auto Names(Header) { return std::array{"auto", "yes", "no"}; }

struct ReadOptions {
  Format format = Format::kAuto;
  // What the file's numbers mean, or the problem to pose on its graph. Left out, it is what the
  // file says, and otherwise Max-Cut.
  std::optional<ProblemType> problem;
  // In a QUBO or an Ising model, kRefuse adds all repeats up, as their own formats do.
  Duplicates duplicates = Duplicates::kRefuse;
  // A column is given by its heading, or its number from 1. Left empty, the file decides.
  std::string weight_column;  // "none" makes every weight 1, in any format.
  std::vector<std::string> vertex_columns;
  Header header = Header::kAuto;
};

inline constexpr std::array kReadOptions = {"problem",       "format",         "duplicates",
                                            "weight_column", "vertex_columns", "header"};

// Refuses the first of these options, given as text by name, that has no effect on files of these
// formats. With no files, only `problem` can have one: it then chooses random problems.
absl::Status RefuseUnusedOptions(const std::map<std::string, std::string>& texts,
                                 const std::vector<Format>& formats);

// From the fields' names and their values as text, with commas in a list.
absl::StatusOr<ReadOptions> ParseReadOptions(const std::map<std::string, std::string>& texts);

struct ProblemFile {
  // The problem's terms with the zero edges among them, in order.
  Terms Listed() const;

  // What these values come to in the words of a problem that was posed on a graph.
  Measures Measure(std::span<const uint8_t> sides) const;

  Problem problem;
  ProblemType type;
  std::optional<Graph> posed_on;
  // If every name is a whole number the variables are in numeric order, and otherwise in order of
  // first mention.
  VertexNames names;
  Format format = Format::kAuto;
  Simplified simplified;           // What was dropped or merged.
  std::vector<Edge> zero_edges;    // Those of a graph's edges that have the weight 0.
  std::vector<std::string> notes;  // What else was chosen or passed over, a phrase each.
};

// The paths, with each folder replaced by the files in it, in order of name. Hidden files and
// folders within are passed over.
absl::StatusOr<std::vector<std::string>> ProblemFilesAt(const std::vector<std::string>& paths);

// Reads `path`, or standard input for "-", gzipped or not. Errors name the file and the line.
absl::StatusOr<ProblemFile> ReadProblem(const std::string& path, const ReadOptions& options = {});

// The same for UTF-8 text in memory. `name` stands in errors, and its extension counts.
absl::StatusOr<ProblemFile> ParseProblem(std::string text, absl::string_view name,
                                         const ReadOptions& options = {});

}  // namespace kstep
