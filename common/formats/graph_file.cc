#include "common/formats/graph_file.h"

#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "common/formats/listing.h"
#include "common/formats/text.h"

namespace kstep {
namespace {

// Leaves room for gains, which are sums of weights, to be doubled and added without overflow.
constexpr double kMaxWeightSum = 1e300;

absl::Status CheckWeights(const Listing& listing) {
  double sum = 0;
  for (size_t i = 0; i < listing.edges.size(); ++i) {
    sum += std::abs(listing.edges[i].weight);
    if (sum > kMaxWeightSum) {
      return InvalidLine(listing.lines[i], "the weights add up past the limit of ", kMaxWeightSum);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Listing> ListEdges(absl::string_view text, absl::string_view name,
                                  const ReadOptions& options) {
  if (absl::StripLeadingAsciiWhitespace(text).empty()) return Invalid("the file is empty");
  KSTEP_ASSIGN_OR_RETURN(Listing listing, ParseAnyFormat(text, name, options));
  if (options.weight_column == "none") {
    for (Edge& edge : listing.edges) edge.weight = 1;
  }
  KSTEP_RETURN_IF_ERROR(CheckWeights(listing));
  return listing;
}

absl::StatusOr<GraphFile> Build(Listing listing, Duplicates duplicates) {
  const Simplified simplified = Simplify(listing.names.size(), listing.edges, duplicates);
  if (simplified.ambiguous) {
    const auto [earlier, later] = *simplified.ambiguous;
    const Edge& edge = listing.edges[later];
    return InvalidLine(listing.lines[later], "the edge between ", Quoted(listing.names[edge.u]),
                       " and ", Quoted(listing.names[edge.v]), " is also on line ",
                       listing.lines[earlier], "; pass --duplicates=sum|first|max");
  }
  listing.lines = std::vector<uint32_t>();
  return GraphFile{.graph = Graph(listing.names.size(), listing.edges),
                   .names = std::move(listing.names),
                   .format = listing.format,
                   .simplified = simplified,
                   .notes = std::move(listing.notes)};
}

}  // namespace

absl::StatusOr<GraphFile> ReadGraph(const std::string& path, const ReadOptions& options) {
  const std::string name = ShownPath(path);
  KSTEP_ASSIGN_OR_RETURN(std::string text, ReadText(path));
  KSTEP_ASSIGN_OR_RETURN(Listing listing, At(name, ListEdges(text, name, options)));
  std::string().swap(text);  // The graph needs the room.
  return At(name, Build(std::move(listing), options.duplicates));
}

absl::StatusOr<GraphFile> ParseGraph(absl::string_view text, absl::string_view name,
                                     const ReadOptions& options) {
  KSTEP_ASSIGN_OR_RETURN(Listing listing, At(name, ListEdges(text, name, options)));
  return At(name, Build(std::move(listing), options.duplicates));
}

}  // namespace kstep
