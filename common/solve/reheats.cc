#include "common/solve/reheats.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kstep {
namespace {

constexpr double kSpread = 0.1;  // Of the starts, each way.
constexpr double kLargestStep = 0.08;

}  // namespace

double ReheatDepth::Next(Random& random) const {
  return progress_ + kSpread * (2 * random.Uniform() - 1);
}

void ReheatDepth::Record(std::span<const uint32_t> start, const Population& ended) {
  const uint32_t present = ~uint32_t{0} >> (kReplicas - ended.size);
  size_t moved = 0;
  for (size_t v = 0; v < start.size(); ++v)
    moved += std::popcount((start[v] ^ ended.sides[v]) & present);
  const double ratio = (moved + 0.5) / (share_to_move_ * (start.size() + 1) * ended.size);
  progress_ += kLargestStep * std::clamp(std::log(ratio), -1.0, 1.0);
  progress_ = std::clamp(progress_, kSpread, 0.95 - kSpread);
}

}  // namespace kstep
