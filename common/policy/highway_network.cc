#include "common/policy/highway_network.h"

#include <cmath>

#include "common/base/status.h"
#include "common/graph/random.h"
#include "common/policy/passes.h"

namespace kstep {
namespace {

// Small states go through the layers together, about as many rows as stay in the nearest cache.
constexpr uint32_t kChunkRows = 160;

// Calls visit(first, end, features) for consecutive chunks of states.
template <typename Visit>
void ForEachChunk(Shape shape, const States& states, Visit visit) {
  thread_local Features features;
  for (size_t first = 0, end = 0; first < states.size(); first = end) {
    ++end;
    while (end < states.size() && states.starts[end + 1] - states.starts[first] <= kChunkRows)
      ++end;
    ComputeFeatures(states, first, end, shape.continuations, &features);
    visit(first, end, features);
  }
}

template <typename Number>
Parameters<Number*> Within(const Layout& layout, std::span<Number> flat) {
  KSTEP_CHECK(flat.size() == layout.size());
  return Arrange(layout, [&](const Slot& slot) { return &flat[slot.offset]; });
}

}  // namespace

absl::StatusOr<std::vector<float>> HighwayNetwork::InitialWeights(uint64_t seed) const {
  Random random({kInitialWeightsStream, seed});
  std::vector<float> weights;
  for (const Slot& slot : info_.layout.slots()) {
    for (size_t i = 0; i < slot.size; ++i) {
      if (slot.name == "slope") {
        // Mostly negative: a negative coupling is what makes two flips worth more together.
        weights.push_back(-2 + 3.0 * i / (slot.size - 1));
      } else if (slot.name == "bias") {
        weights.push_back(0);
      } else {
        weights.push_back((2 * random.Uniform() - 1) / std::sqrt(slot.shape[0]));
      }
    }
  }
  return weights;
}

absl::StatusOr<std::vector<float>> HighwayNetwork::Scores(std::span<const float> weights,
                                                          const States& states) const {
  const Parameters<const float*> parameters = Within(info_.layout, weights);
  std::vector<float> scores(states.rows());
  ForEachChunk(shape_, states, [&](size_t first, size_t, const Features& features) {
    Forward(parameters, shape_.width, features, &scores[states.starts[first]]);
  });
  return scores;
}

absl::Status HighwayNetwork::AddGradient(std::span<const float> weights, const States& states,
                                         LossDerivative derivative,
                                         std::span<float> gradient) const {
  const Layout& layout = info_.layout;
  std::vector<float> turned(weights.size()), scores;
  for (const auto& [name, shape, offset, size] : layout.slots()) {
    for (int r = 0; r < shape[0]; ++r) {
      for (int c = 0; c < shape[1]; ++c) {
        turned[offset + c * shape[0] + r] = weights[offset + r * shape[1] + c];
      }
    }
  }
  const auto parameters = Within(layout, weights), transposed = Within<const float>(layout, turned);
  const Parameters<float*> sums = Within(layout, gradient);
  ForEachChunk(shape_, states, [&](size_t first, size_t end, const Features& features) {
    scores.resize(features.rows());
    Backward(
        parameters, transposed, shape_.width, features, scores.data(),
        [&] { derivative(first, end, scores); }, sums);
  });
  return absl::OkStatus();
}

}  // namespace kstep
