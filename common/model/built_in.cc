#include "common/model/built_in.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "common/base/status.h"
#include "common/model/model_file.h"

namespace kstep {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kModels[] = {
#include "model_bytes.inc"
};

// The task model's graphs all but never go past these.
constexpr Vertex kMostTaskVertices = 24;
constexpr size_t kMostTaskEdges = 50;

constexpr int kMostShallowFlips = 3;

// make(bytes) of the named model, made once. It is never destroyed, since threads may outlive main.
template <typename Make>
const auto& Once(absl::string_view name, Make make) {
  static std::once_flag flags[std::size(kModels)];
  static const decltype(make(name))* made[std::size(kModels)];
  const size_t i =
      std::ranges::find(kModels, name, [](const auto& each) { return each.first; }) - kModels;
  KSTEP_CHECK(i < std::size(kModels));
  std::call_once(flags[i], [&] { made[i] = new auto(make(kModels[i].second)); });
  return *made[i];
}

}  // namespace

const Model& BuiltInModel(absl::string_view name) {
  return Once(name, [](absl::string_view bytes) { return DecodeModel(bytes).value(); });
}

const LookaheadPolicy& BuiltInPolicy(absl::string_view name) {
  return Once(name, [&](absl::string_view) {
    return LookaheadPolicy::FromModel(BuiltInModel(name)).value();
  });
}

absl::string_view LookaheadModelFor(const Problem& problem, int k) {
  if (k > kMostShallowFlips) return kDeepModel;
  const Graph& graph = problem.graph();
  const std::span<const double> weights = graph.weights();
  const bool like_task = graph.vertices() <= kMostTaskVertices && graph.edges() <= kMostTaskEdges &&
                         graph.linear().empty() &&
                         std::ranges::all_of(weights, [&](double w) { return w == weights[0]; });
  return like_task ? kTaskModel : kGeneralModel;
}

}  // namespace kstep
