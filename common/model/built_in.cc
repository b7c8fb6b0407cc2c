#include "common/model/built_in.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/model/model_file.h"

namespace kstep {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kModels[] = {
#include "model_bytes.inc"
};

// The task model's graphs all but never go past these.
constexpr Vertex kMostTaskVertices = 24;
constexpr size_t kMostTaskEdges = 50;

}  // namespace

const Model& BuiltInModel(absl::string_view name) {
  static const auto* const models = [] {
    auto* decoded = new std::map<absl::string_view, Model>;
    for (const auto& [model, bytes] : kModels) (*decoded)[model] = DecodeModel(bytes).value();
    return decoded;
  }();
  return models->at(name);
}

absl::string_view LookaheadModelFor(const Problem& problem) {
  const Graph& graph = problem.graph();
  const std::span<const double> weights = graph.weights();
  const bool like_task = graph.vertices() <= kMostTaskVertices && graph.edges() <= kMostTaskEdges &&
                         graph.linear().empty() &&
                         std::ranges::all_of(weights, [&](double w) { return w == weights[0]; });
  return like_task ? kTaskModel : kGeneralModel;
}

}  // namespace kstep
