// Finds the vertex with the highest gain, while gains change.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "common/graph/graph.h"
#include "common/graph/random.h"

namespace kstep {

// Turns gains into whole-number keys of the same order. The high bits are those of the double, so
// that small gains stay apart however large the largest are. The low bits are random, which breaks
// ties evenly.
class GainKeys {
 public:
  // Gains are first rounded to about `tolerance`, so that those that differ by rounding alone tie.
  explicit GainKeys(double tolerance) : tolerance_(tolerance), shift_(std::ldexp(tolerance, 54)) {}

  // Smaller changes of the cut may be rounding errors.
  double tolerance() const { return tolerance_; }

  int64_t Key(double gain, Random& random) const {
    constexpr int kRandomBits = 20;
    const double rounded = (gain + shift_) - shift_;
    const auto size = (std::bit_cast<int64_t>(std::abs(rounded)) + (1 << 21)) >> 22;
    const int64_t rank = (int64_t{1} << 41) + (rounded < 0 ? -size : size);
    return rank << kRandomBits | static_cast<int64_t>(random.Bits() >> (64 - kRandomBits));
  }

 private:
  double tolerance_;
  double shift_;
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
