#include "common/solve/annealing.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

// In units of the vertices' scale. A spin glass freezes a little below 1.
constexpr double kHot = 0.65;
constexpr double kCold = 0.08;
// The quantiles of the scale that the first and the last temperatures go by.
constexpr double kStrong = 0.75;
constexpr double kWeak = 0.25;

}  // namespace

Annealing::Annealing(const Layout& layout) : layout_(layout), temperatures_(layout.scales.size()) {
  std::vector<float> scales;
  for (const float scale : layout.scales) {
    if (scale > Layout::kLeastScale) scales.push_back(scale);
  }
  if (scales.empty()) return;
  const auto quantile = [&](double share) {
    const auto at = scales.begin() + static_cast<ptrdiff_t>(share * scales.size());
    std::ranges::nth_element(scales, at);
    return *at;
  };
  strong_ = quantile(kStrong);
  weak_ = quantile(kWeak);
}

void Annealing::Prepare(double progress, double /*sweeps*/) {
  const double scale = strong_ * std::pow(weak_ / strong_, progress);
  const auto temperature =
      static_cast<float>(std::lerp(kHot, kCold, progress) * scale * kTemperatureOne);
  for (size_t i = 0; i < temperatures_.size(); ++i) {
    temperatures_[i] = static_cast<int16_t>(std::min(temperature / layout_.scales[i], 32767.0f));
  }
}

}  // namespace kstep
