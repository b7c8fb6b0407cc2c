#include "common/solve/annealing.h"

#include <algorithm>
#include <cmath>

#include "common/solve/union_find.h"

namespace kstep {
namespace {

// In units of the vertices' scale. A spin glass freezes a little below 1.
constexpr double kHot = 0.65;
constexpr double kCold = 0.08;
// The quantiles of the scale that the first and the last temperatures go by.
constexpr double kStrong = 0.75;
constexpr double kWeak = 0.25;

// Neighbours are in one region if their scales are within this factor.
constexpr float kLikeScale = 4;
constexpr size_t kSmallestRegion = 8;

double Quantile(std::vector<float>& scales, double share) {
  const auto at = scales.begin() + static_cast<ptrdiff_t>(share * scales.size());
  std::ranges::nth_element(scales, at);
  return *at;
}

// As positions. There are none if all scales are alike.
std::vector<std::vector<Vertex>> FindRegions(const SweepGraph& swept,
                                             std::span<const float> linked) {
  const auto alike = [](float a, float b) { return std::max(a, b) <= kLikeScale * std::min(a, b); };
  if (alike(std::ranges::min(linked), std::ranges::max(linked))) return {};
  UnionFind regions(swept.scales.size());
  std::vector<Vertex> position_of(swept.vertices.size());
  for (Vertex i = 0; i < position_of.size(); ++i) position_of[swept.vertices[i]] = i;
  swept.graph.ForEachEdge([&](Vertex u, Vertex v, double) {
    const Vertex i = position_of[u], j = position_of[v];
    if (alike(swept.scales[i], swept.scales[j])) regions.Join(i, j);
  });
  return regions.Sets();
}

}  // namespace

Annealing::Annealing(const SweepGraph& swept)
    : swept_(swept), regions_(1), temperatures_(swept.scales.size()) {
  std::vector<float> scales;
  for (const float scale : swept.scales) {
    if (scale > SweepGraph::kLeastScale) scales.push_back(scale);
  }
  if (scales.empty()) return;
  regions_[0] = {Quantile(scales, kStrong), Quantile(scales, kWeak)};
  for (const std::vector<Vertex>& region : FindRegions(swept, scales)) {
    if (region.size() < kSmallestRegion) continue;
    region_of_.resize(swept.scales.size());
    scales.clear();
    for (const Vertex i : region) {
      scales.push_back(swept.scales[i]);
      region_of_[i] = regions_.size();
    }
    regions_.push_back({Quantile(scales, kStrong), Quantile(scales, kWeak)});
  }
}

Stage Annealing::At(double progress, double /*sweeps*/) {
  std::vector<float> by_region;
  for (const auto& [strong, weak] : regions_) {
    const double scale = strong * std::pow(weak / strong, progress);
    by_region.push_back(
        static_cast<float>(std::lerp(kHot, kCold, progress) * scale * kTemperatureOne));
  }
  for (size_t i = 0; i < temperatures_.size(); ++i) {
    const float temperature = by_region[region_of_.empty() ? 0 : region_of_[i]];
    temperatures_[i] = static_cast<int16_t>(std::min(temperature / swept_.scales[i], 32767.0f));
  }
  return {.temperatures = temperatures_};
}

}  // namespace kstep
