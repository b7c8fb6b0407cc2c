// Finds the vertex with the highest gain, while gains change.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "common/graph/graph.h"
#include "common/graph/random.h"

namespace kstep {

// Turns gains into whole-number keys. Gains that differ by rounding alone get the same high bits,
// and the low bits are random, which breaks ties evenly.
class GainKeys {
 public:
  explicit GainKeys(const Graph& graph) {
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      double size = 0;
      for (const double weight : graph.weights(v)) size += std::abs(weight);
      grain_ = std::max(grain_, size * 0x1p-40);
    }
    per_grain_ = 1 / grain_;
  }

  // Smaller changes of the cut may be rounding errors.
  double grain() const { return grain_; }

  int64_t Key(double gain, Random& random) const {
    const auto grains = static_cast<int64_t>(gain * per_grain_ + (0x1p41 + 0.5));
    return grains << 20 | static_cast<int64_t>(random.Bits() >> 44);
  }

 private:
  double grain_ = std::numeric_limits<double>::min();
  double per_grain_;
};

// A tournament tree. Most changes stop a level or two above their leaf.
class GainQueue {
 public:
  static constexpr int64_t kAbsent = -1;

  explicit GainQueue(Vertex vertices)
      : leaves_(std::bit_ceil(size_t{vertices})), keys_(2 * leaves_, kAbsent) {}

  // Sets every vertex v to key(v).
  template <typename Key>
  void Fill(Vertex vertices, Key key) {
    for (Vertex v = 0; v < vertices; ++v) keys_[leaves_ + v] = key(v);
    for (size_t i = leaves_ - 1; i > 0; --i) keys_[i] = std::max(keys_[2 * i], keys_[2 * i + 1]);
  }

  void Set(Vertex v, int64_t key) {
    for (size_t i = leaves_ + v; i > 0 && keys_[i] != key; i /= 2) {
      keys_[i] = key;
      key = std::max(key, keys_[i ^ 1]);
    }
  }

  int64_t top_key() const { return keys_[1]; }

  // The queue must not be empty.
  Vertex Top() const {
    size_t i = 1;
    while (i < leaves_) i = 2 * i + (keys_[2 * i] != keys_[1]);
    return i - leaves_;
  }

 private:
  size_t leaves_;
  std::vector<int64_t> keys_;
};

}  // namespace kstep
