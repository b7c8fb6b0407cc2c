#include "common/sweep/dense_matrix.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "common/base/huge_pages.h"
#include "common/sweep/largest_size.h"

namespace kstep {
namespace {

constexpr int kLargestByte = 127;
constexpr int kLargestPair = 256 * kLargestByte;

// The largest number of which every weight is a multiple that fits a byte, or 0.
double ByteUnit(std::span<const double> weights, double largest) {
  // Every weight is a multiple of largest / parts.
  for (int parts = 1; parts <= kLargestByte; ++parts) {
    const double unit = largest / parts, inverse = 1 / unit;
    const auto fits = [&](double weight) { return Nearest16(weight * inverse) * unit == weight; };
    if (std::isnormal(unit) && std::ranges::all_of(weights, fits)) return unit;
  }
  return 0;
}

// Whole numbers that a byte holds, as a row of the matrix.
void Pack(std::span<const int16_t> entries, int planes, Lanes* line) {
  for (size_t first = 0; first < entries.size(); first += DenseMatrix::kBlock, line += planes) {
    for (int lane = 0; lane < kReplicas; ++lane) {
      (*line)[lane] = static_cast<int16_t>(128 + entries[first + lane] +
                                           256 * entries[first + kReplicas + lane]);
    }
  }
}

}  // namespace

DenseMatrix::DenseMatrix(const Graph& graph, std::span<const float> scales, double scale_unit)
    : blocks((graph.vertices() + kBlock - 1) / kBlock),
      pulls(blocks * kBlock),
      near_pulls(2 * graph.vertices()) {
  const Vertex n = graph.vertices();
  std::vector<double> largest(n);
  for (Vertex v = 0; v < n; ++v)
    largest[v] = LargestSize(graph.weights(v), std::numeric_limits<double>::min() * kLargestPair);
  exact_unit = n > 0 ? ByteUnit(graph.weights(), std::ranges::max(largest)) : 0;
  planes = exact_unit > 0 ? 1 : 2;
  // An odd size spreads a block's lines over all the sets of a cache.
  row_size = blocks * planes | 1;
  lines = ZerosOnHugePages<Lanes>(size_t{n} * row_size + planes);

  std::vector<double> inverse_units(n);
  for (Vertex v = 0; v < n; ++v) {
    const double unit = planes == 1 ? exact_unit : largest[v] / kLargestPair;
    inverse_units[v] = 1 / unit;
    pulls[v] = static_cast<float>(-std::min(unit / scale_unit / scales[v], 1.0) * kFieldOne /
                                  kDenseLevels);
  }
  std::vector<int16_t> row(pulls.size()), coarse(pulls.size());
  for (Vertex u = 0; u < n; ++u) {
    std::ranges::fill(row, 0);
    const auto neighbors = graph.neighbors(u);
    const auto weights = graph.weights(u);
    for (size_t i = 0; i < neighbors.size(); ++i)
      row[neighbors[i]] = Nearest16(weights[i] * inverse_units[neighbors[i]]);
    total += std::accumulate(row.begin(), row.end(), 0);
    for (Vertex v = u + 1; v % kBlock != 0; ++v)
      near_pulls[2 * u + v % kBlock / kReplicas][v % kReplicas] = Nearest16(row[v] * pulls[v]);
    Lanes* const line = &lines[size_t{u} * row_size];
    if (planes == 2) {
      for (size_t v = 0; v < row.size(); ++v) {
        coarse[v] = static_cast<int16_t>((row[v] + 128) >> 8);
        row[v] = static_cast<int16_t>(row[v] - 256 * coarse[v]);
      }
      Pack(coarse, planes, line);
    }
    Pack(row, planes, line + planes - 1);
  }
}

}  // namespace kstep
