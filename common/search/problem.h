// What the search kernels share. They work in 64-bit fixed point, where a sum does not depend on
// the order of its terms, so every kernel finds the same ties on every processor.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/graph.h"
#include "common/search/search.h"

namespace kstep::search {

using Value = int64_t;

// No set's value reaches kValueLimit in size, which leaves room to add up bounds.
inline constexpr Value kValueLimit = Value{1} << 60;
inline constexpr Value kLowest = -2 * kValueLimit;
inline constexpr Value kHighest = 4 * kValueLimit;

struct Scale {
  Value Fixed(double x) const { return static_cast<Value>(x * root * root); }
  double Real(Value x) const { return static_cast<double>(x) / root / root; }

  // What an edge adds to the value of a set that holds both of its ends.
  Value Bonus(double coupling) const { return -2 * Fixed(coupling); }

  double root = 1;      // A power of two. Its square, which a double may not hold, is the factor.
  Value tolerance = 0;  // Values this close tie.
  Value coupling = 0;   // No coupling is larger in size.
  Value magnitude = 0;  // Nor is the value of any set.
};

// value(S) is the sum of S's gains and of the bonuses of the edges inside S.
struct Problem {
  Vertex vertices() const { return gains.size(); }

  std::span<const Value> gains;
  std::span<const uint32_t> offsets;  // These three as in Landscape, but rows need not be sorted.
  std::span<const Vertex> neighbors;
  std::span<const double> couplings;
  Scale scale;
  int k = 1;
  bool exactly = false;
};

enum class Goal { kOneSet, kFirstMoves, kMoveValues };

struct Answer {
  Value best = kLowest;
  std::vector<Vertex> set;  // Has the value `best`.
  // For each vertex, at most the best value of a set that contains it. With kFirstMoves it ties
  // with `best` if any such set does, and with kMoveValues it is that value.
  std::vector<Value> values;
};

inline absl::Status Stopped() { return absl::CancelledError("the search was stopped"); }

// Calls visit(row, entry) for all entries in order, in one loop. When rows are short, a loop for
// each would spend most of its time on mispredicting where it ends. `steps` is scratch memory.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachEntry(std::span<const uint32_t> offsets,
                                                std::vector<uint32_t>& steps, Visit visit) {
  const uint32_t first = offsets.front();
  const uint32_t entries = offsets.back() - first;
  steps.assign(entries + 1, 0);
  for (const uint32_t offset : offsets.subspan(1)) ++steps[offset - first];
  Vertex row = 0;
  for (uint32_t i = 0; i < entries; ++i) visit(row += steps[i], first + i);
}

// The `count` largest values seen, descending. It starts as copies of `least`.
class Largest {
 public:
  Largest(int count, Value least) : count_(count) { std::fill_n(items_.begin(), count, least); }

  void See(Value value) {
    if (count_ == 0 || value <= items_[count_ - 1]) return;
    int i = count_ - 1;
    for (; i > 0 && items_[i - 1] < value; --i) items_[i] = items_[i - 1];
    items_[i] = value;
  }

  Value operator[](int i) const { return items_[i]; }

  Value Sum(int count) const {
    Value sum = 0;
    for (int i = 0; i < count; ++i) sum += items_[i];
    return sum;
  }

 private:
  int count_;
  std::array<Value, kMaxFlips> items_;
};

}  // namespace kstep::search
