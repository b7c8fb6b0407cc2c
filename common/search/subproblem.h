// What the search kernels share. They work in fixed point, where a sum does not depend on the order
// of its terms, so every kernel finds the same ties on every processor. A Value has 64 bits, or 128
// where those cannot tell the best sets from the rest.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/exact.h"
#include "common/search/search.h"

namespace kstep::search {

// No set's value reaches kValueLimit in size, which leaves room to add up bounds.
template <typename Value>
inline constexpr Value kValueLimit = Value{1} << (8 * sizeof(Value) - 4);
template <typename Value>
inline constexpr Value kLowest = -2 * kValueLimit<Value>;
template <typename Value>
inline constexpr Value kHighest = 4 * kValueLimit<Value>;

template <typename Value>
struct Scale {
  Value tolerance = 0;  // Values this close tie.
  Value coupling = 0;   // No coupling is larger in size.
  Value magnitude = 0;  // Nor is the value of any set.
};

// value(S) is the sum of S's gains and of the bonuses of the edges inside S.
template <typename Value>
struct Subproblem {
  Vertex vertices() const { return gains.size(); }

  std::span<const Value> gains;
  std::span<const uint32_t> offsets;  // Where each vertex's edges start, and the last one's end.
  std::span<const Vertex> neighbors;  // Each edge is listed from both ends.
  std::span<const Value> bonuses;     // −2 times the couplings.
  Scale<Value> scale;
  int k = 1;
  bool exactly = false;
};

enum class Goal { kOneSet, kFirstMoves, kMoveValues };

template <typename Value>
struct BestSets {
  Value best = kLowest<Value>;
  std::vector<Vertex> set;  // Has the value `best`.
  // For each vertex, at most the best value of a set that contains it. With kFirstMoves it ties
  // with `best` if any such set does, and with kMoveValues it is that value.
  std::vector<Value> values;
};

// Calls visit(row, entry) for all entries in order, in one loop. When rows are short, a loop for
// each would spend most of its time on mispredicting where it ends. `steps` is scratch memory.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachEntry(std::span<const uint32_t> offsets,
                                                std::vector<uint32_t>& steps, Visit visit) {
  const uint32_t entries = offsets.back();
  steps.assign(entries + 1, 0);
  for (const uint32_t offset : offsets.subspan(1)) ++steps[offset];
  Vertex row = 0;
  for (uint32_t i = 0; i < entries; ++i) visit(row += steps[i], i);
}

// The `count` largest values seen, descending. It starts as copies of `least`.
template <typename Value>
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
