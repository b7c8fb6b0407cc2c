#include "common/formats/problem_file.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/base/lines.h"
#include "common/base/names.h"
#include "common/formats/listing.h"
#include "common/graph/exact.h"

namespace kstep {
namespace {

absl::StatusOr<Listing> ListEdges(absl::string_view text, absl::string_view name,
                                  const ReadOptions& options) {
  if (absl::StripLeadingAsciiWhitespace(text).empty()) return Invalid("the file is empty");
  KSTEP_RETURN_IF_ERROR(RefuseForeign(text, name, options));
  KSTEP_ASSIGN_OR_RETURN(Listing listing, ParseAnyFormat(text, name, options));
  double size = 0;
  for (size_t i = 0; i < listing.edges.size(); ++i) {
    if (options.weight_column == "none") listing.edges[i].weight = 1;
    size += std::abs(listing.edges[i].weight);
    if (size <= kMaxTotalWeight) continue;
    return InvalidLine(listing.lines[i], "the weights add up past the limit of ", kMaxTotalWeight);
  }
  return listing;
}

// In a list or a matrix, weighted loops on most vertices are likely a QUBO's linear terms. A
// diagonal of ones, as of correlations, is not.
bool HasLinearTerms(const Listing& listing) {
  if (!HasColumns(listing.format)) return false;
  size_t loops = 0;
  bool weighted = false;
  for (const auto& [u, v, weight] : listing.edges) {
    loops += u == v && weight != 0;
    weighted |= u == v && weight != 0 && std::abs(weight - 1) > 1e-6;
  }
  return weighted && 2 * loops > listing.names.size();
}

absl::StatusOr<ProblemKind> KindOf(const Listing& listing, const ReadOptions& options) {
  if (options.problem) {
    const ProblemKind kind = options.problem->definition().stated_as.value_or(ProblemKind::kMaxCut);
    if (listing.kind.value_or(kind) == kind) return kind;
    return Invalid("the file says that it is `problem=", AbslUnparseFlag(*listing.kind), "`, not ",
                   options.problem->name());
  }
  if (listing.kind) return *listing.kind;
  if (listing.format == Format::kCoo) {
    return Invalid(
        "it has no \"# vartype=\" of BINARY or SPIN; pass `problem=qubo` or `problem=ising`");
  }
  if (!HasLinearTerms(listing)) return ProblemKind::kMaxCut;
  return Invalid(
      "most vertices have a weighted loop, as if it were a linear term; pass `problem=qubo` or "
      "`problem=ising`, or `problem=maxcut` to drop the loops");
}

// Loops become linear terms, and every other entry is a term of the sum.
absl::Status TakeLinearTerms(const Listing& listing, Terms& terms) {
  terms.linear.resize(terms.variables);
  for (size_t i = 0; auto& [u, v, weight] : terms.couplings) {
    if (u == v && !AddDecimal(terms.linear[u], std::exchange(weight, 0))) {
      return InvalidLine(listing.lines[i], "the terms of ", Quoted(listing.names[u]), " ",
                         kLostTerm);
    }
    if (listing.lower_triangle) weight *= 2;
    ++i;
  }
  return absl::OkStatus();
}

absl::StatusOr<ProblemFile> Build(Listing listing, const ReadOptions& options) {
  KSTEP_ASSIGN_OR_RETURN(const ProblemKind kind, KindOf(listing, options));
  ProblemFile file{.format = listing.format, .notes = std::move(listing.notes)};
  const bool graph = kind == ProblemKind::kMaxCut;
  Terms terms = {kind, listing.names.size(), std::move(listing.edges)};
  if (!graph) KSTEP_RETURN_IF_ERROR(TakeLinearTerms(listing, terms));
  const bool add_up = !graph && options.duplicates == Duplicates::kRefuse;
  file.simplified =
      Simplify(terms.variables, terms.couplings, add_up ? Duplicates::kSumAll : options.duplicates);
  if (const auto ends = file.simplified.lost) {
    return Invalid("the weights between ", Quoted(listing.names[ends->first]), " and ",
                   Quoted(listing.names[ends->second]), " ", kLostTerm);
  }
  if (!graph) file.simplified.loops = 0;
  if (file.simplified.ambiguous) {
    const auto [earlier, later] = *file.simplified.ambiguous;
    const Edge& edge = terms.couplings[later];
    return InvalidLine(listing.lines[later], "the edge between ", Quoted(listing.names[edge.u]),
                       " and ", Quoted(listing.names[edge.v]), " is also on line ",
                       listing.lines[earlier], "; pass `duplicates=sum`, or first or max");
  }
  listing.lines = {};
  file.names = std::move(listing.names);
  file.type = options.problem.value_or(kind);
  if (!file.type.definition().stated_as) {
    std::erase_if(terms.couplings, [](const Edge& edge) { return edge.weight == 0; });
    Random random({});
    KSTEP_ASSIGN_OR_RETURN(
        file.problem,
        file.type.Pose(file.posed_on.emplace(terms.variables, terms.couplings), random));
    return file;
  }
  for (const Edge& edge : terms.couplings) {
    if (graph && edge.weight == 0) file.zero_edges.push_back(edge);
  }
  KSTEP_ASSIGN_OR_RETURN(file.problem, Problem::Create(std::move(terms)));
  return file;
}

}  // namespace

absl::StatusOr<ReadOptions> ParseReadOptions(const std::map<std::string, std::string>& texts) {
  ReadOptions options;
  for (const auto& [name, text] : texts) {
    if (name == "problem" && absl::StrContains(text, ',')) {
      return Invalid("`problem`: files are read as one problem, not as ", text);
    }
    std::string error = "there is no such option";
    const auto parse = [&, &text = text](auto& field) {
      return absl::ParseFlag(text, &field, &error);
    };
    if (!(name == "format"          ? parse(options.format)
          : name == "problem"       ? parse(options.problem.emplace())
          : name == "duplicates"    ? parse(options.duplicates)
          : name == "header"        ? parse(options.header)
          : name == "weight_column" ? parse(options.weight_column)
                                    : name == "vertex_columns" && parse(options.vertex_columns))) {
      return Invalid("`", name, "`: ", error);
    }
  }
  return options;
}

absl::Status RefuseUnusedOptions(const std::map<std::string, std::string>& texts,
                                 const std::vector<Format>& formats) {
  if (std::ranges::any_of(formats, HasColumns)) return absl::OkStatus();
  for (const auto& [name, text] : texts) {
    if (formats.empty() && name != "problem") {
      return Invalid("`", name, "` has no effect when no problem is read from a file");
    }
    if (name == "vertex_columns" || name == "header" ||
        (name == "weight_column" && text != "none")) {
      return Invalid("`", name, "` has no effect on the format ", AbslUnparseFlag(formats[0]));
    }
  }
  return absl::OkStatus();
}

Terms ProblemFile::Listed() const {
  Terms terms = problem.terms();
  for (const auto& [u, v, weight] : zero_edges) {
    terms.couplings.push_back({std::min(u, v), std::max(u, v), weight});
  }
  if (zero_edges.empty()) return terms;
  std::ranges::sort(terms.couplings, {}, [](const Edge& e) { return std::pair(e.u, e.v); });
  return terms;
}

Measures ProblemFile::Measure(std::span<const uint8_t> sides) const {
  const auto measure = type.definition().measure;
  return posed_on && measure != nullptr ? measure(*posed_on, sides) : Measures();
}

absl::StatusOr<std::vector<std::string>> ProblemFilesAt(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    const size_t first = files.size();
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (!entry.is_directory() && !entry.path().filename().string().starts_with('.')) {
        files.push_back(entry.path());
      }
    }
    if (error) return Invalid(path, ": ", error.message());
    if (files.size() == first) return Invalid(path, ": the folder holds no files");
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

absl::StatusOr<ProblemFile> ReadProblem(const std::string& path, const ReadOptions& options) {
  const std::string name = ShownPath(path);
  const auto check = [&](absl::string_view top) { return RefuseForeign(top, name, options); };
  KSTEP_ASSIGN_OR_RETURN(std::string text, ReadText(path, check));
  return ParseProblem(std::move(text), name, options);
}

absl::StatusOr<ProblemFile> ParseProblem(std::string text, absl::string_view name,
                                         const ReadOptions& options) {
  KSTEP_ASSIGN_OR_RETURN(Listing listing, At(name, ListEdges(text, name, options)));
  std::string().swap(text);  // The problem needs the room.
  return At(name, Build(std::move(listing), options));
}

}  // namespace kstep
