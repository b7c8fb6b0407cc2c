#include "common/work/losses.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kstep {
namespace {

// The floor keeps the backward pass clear of denormal numbers, which are slow.
float Exp(float x) { return x < -30 ? 0 : std::exp(x); }

}  // namespace

double ImitationLoss(std::span<const uint8_t> optimal, std::span<float> scores) {
  // The label has a scale of its own, or it could round to nothing beside a wrong move.
  const float highest = *std::ranges::max_element(scores);
  float highest_optimal = -INFINITY;
  for (size_t v = 0; v < scores.size(); ++v) {
    if (optimal[v]) highest_optimal = std::max(highest_optimal, scores[v]);
  }
  const auto within_label = [&](size_t v) {
    return optimal[v] ? Exp(scores[v] - highest_optimal) : 0;
  };
  double all = 0, label = 0;
  for (size_t v = 0; v < scores.size(); ++v) {
    all += Exp(scores[v] - highest);
    label += within_label(v);
  }
  for (size_t v = 0; v < scores.size(); ++v) {
    scores[v] = Exp(scores[v] - highest) / all - within_label(v) / label;
  }
  return highest - highest_optimal + std::log(all / label);
}

double ReinforcementLoss(std::span<const PlayedMove> moves, double clip, std::span<float> scores) {
  const float highest = *std::ranges::max_element(scores);
  double all = 0, loss = 0, pull = 0;
  for (float& score : scores) all += score = Exp(score - highest);
  std::vector<double> pulls(scores.size());
  for (const auto [row, probability, advantage] : moves) {
    const double ratio = scores[row] / all / probability;
    const double counted = advantage > 0 ? std::min(ratio, 1 + clip) : std::max(ratio, 1 - clip);
    loss -= counted * advantage;
    if (counted != ratio) continue;
    pulls[row] += ratio * advantage;
    pull += ratio * advantage;
  }
  for (size_t v = 0; v < scores.size(); ++v) scores[v] = pull * scores[v] / all - pulls[v];
  return loss;
}

}  // namespace kstep
