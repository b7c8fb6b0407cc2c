#include "learner/optimizer.h"

#include <algorithm>
#include <cmath>

#include "common/policy/orthogonalize.h"

namespace kstep {
namespace {

constexpr float kBeta1 = 0.9, kBeta2 = 0.99, kEpsilon = 1e-8;
// A moment that decays below this becomes 0, and not a denormal number, which is slow.
constexpr float kLeastMoment = 1e-30;
// Muon takes the matrices with at least this many rows and columns, and leaves the rest to Adam.
constexpr int kLeastMatrixSide = 16;
// The root mean square of Muon's step at a rate of 1. Adam's is about the same, so one rate serves.
constexpr double kMuonStep = 0.2;

float Flushed(float x) { return std::abs(x) < kLeastMoment ? 0 : x; }

void MuonStep(const Slot& slot, float* weights, const float* gradient, float* mean, double rate) {
  std::vector<float> direction(slot.size);
  for (size_t i = 0; i < slot.size; ++i) {
    mean[i] = Flushed(kBeta1 * mean[i] + (1 - kBeta1) * gradient[i]);
    direction[i] = kBeta1 * mean[i] + (1 - kBeta1) * gradient[i];  // Nesterov's momentum.
  }
  Orthogonalize(direction, slot.shape[0], slot.shape[1]);
  const auto step = static_cast<float>(rate * kMuonStep * std::sqrt(std::ranges::max(slot.shape)));
  for (size_t i = 0; i < slot.size; ++i) weights[i] -= step * direction[i];
}

}  // namespace

void Optimizer::Step(std::span<float> weights, std::span<const float> gradient,
                     double learning_rate) {
  ++steps;
  if (kind == OptimizerKind::kSgd) {
    for (size_t i = 0; i < weights.size(); ++i) weights[i] -= learning_rate * gradient[i];
    return;
  }
  if (moments.empty()) moments.assign(2, std::vector<float>(weights.size()));
  float *const mean = moments[0].data(), *const square = moments[1].data();
  const auto rate = static_cast<float>(learning_rate / (1 - std::pow(kBeta1, steps)));
  const auto unbias = static_cast<float>(1 / std::sqrt(1 - std::pow(kBeta2, steps)));
  for (const Slot& slot : layout.slots()) {
    const size_t first = slot.offset;
    if (kind == OptimizerKind::kMuon && slot.shape.size() == 2 &&
        std::ranges::min(slot.shape) >= kLeastMatrixSide) {
      MuonStep(slot, &weights[first], &gradient[first], mean + first, learning_rate);
      continue;
    }
    for (size_t i = first; i < first + slot.size; ++i) {
      mean[i] = Flushed(kBeta1 * mean[i] + (1 - kBeta1) * gradient[i]);
      square[i] = Flushed(kBeta2 * square[i] + (1 - kBeta2) * gradient[i] * gradient[i]);
      weights[i] -= rate * mean[i] / (std::sqrt(square[i]) * unbias + kEpsilon);
    }
  }
}

}  // namespace kstep
