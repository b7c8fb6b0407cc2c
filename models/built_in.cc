#include "models/built_in.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/status.h"
#include "common/wire/model_file.h"

namespace kstep {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kModels[] = {
#include "model_bytes.inc"
};

// The task model's graphs all but never go past these.
constexpr Vertex kMostTaskVertices = 24;
constexpr size_t kMostTaskEdges = 50;

}  // namespace

absl::StatusOr<Model> BuiltInModel(absl::string_view name) {
  for (const auto& [model, bytes] : kModels) {
    if (model == name) return DecodeModel(bytes);
  }
  return absl::NotFoundError(absl::StrCat("no model named ", name, " is built in"));
}

absl::string_view LookaheadModelFor(const Graph& graph) {
  const std::span<const double> weights = graph.weights();
  const bool like_task = graph.vertices() <= kMostTaskVertices && graph.edges() <= kMostTaskEdges &&
                         std::ranges::all_of(weights, [&](double w) { return w == weights[0]; });
  return like_task ? kTaskModel : kGeneralModel;
}

}  // namespace kstep
