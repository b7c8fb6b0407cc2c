#include "common/search/dense.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "common/base/status.h"
#include "common/base/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/search/dense.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::search::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Value = DenseKernel::Value;

// T is the lane type. Values must stay under an eighth of its range.
template <typename T>
class Enumeration {
 public:
  Enumeration(const Subproblem<Value>& problem, DenseKernel::Memory& memory)
      : problem_(problem),
        memory_(memory),
        n_(problem.vertices()),
        stride_(hwy::RoundUpTo(n_, hn::Lanes(D()))) {
    const size_t bytes = (2 * n_ + problem.k + 1) * stride_ * sizeof(T);
    size_t room = bytes + HWY_MAX_BYTES;
    if (memory.table.size() < room) memory.table.resize(room);
    void* start = memory.table.data();
    bonuses_ = static_cast<T*>(std::align(HWY_MAX_BYTES, bytes, start, room));
    std::memset(bonuses_, 0, (n_ + 2) * stride_ * sizeof(T));
    best_ = bonuses_ + n_ * stride_;
    FillBonuses();
  }

  void Solve(BestSets<Value>* answer) {
    T* const singles = best_ + stride_;
    for (size_t v = 0; v < n_; ++v) singles[v] = static_cast<T>(problem_.gains[v]);
    for (size_t i = 0; i < stride_; i += hn::Lanes(D()))
      hn::Store(hn::Set(D(), kOut), D(), best_ + i);
    Visit(singles, 0, 0, problem_.k - 1);

    answer->values.assign(best_, best_ + n_);
    T best = kOut;
    for (size_t v = 0; v < n_; ++v) best = std::max(best, best_[v]);
    answer->best = best;
    memory_.members.resize(n_);
    size_t members = 0;
    for (Vertex v = 0; v < n_; ++v) {
      memory_.members[members] = v;
      members += best_[v] == best;
    }
    answer->set.clear();
    KSTEP_CHECK(Complete({memory_.members.data(), members}, best, answer->set));
  }

 private:
  using D = hn::ScalableTag<T>;

  // The bonus of a vertex with itself, which keeps it from being chosen twice.
  static constexpr T kOut = std::numeric_limits<T>::min() / 2;

  void FillBonuses() {
    ForEachEntry(problem_.offsets, memory_.row_steps, [&](Vertex v, uint32_t i) HWY_ATTR {
      bonuses_[v * stride_ + problem_.neighbors[i]] = static_cast<T>(problem_.bonuses[i]);
    });
    for (size_t v = 0; v < n_; ++v) bonuses_[v * stride_ + v] = kOut;
  }

  // The set so far is worth `value`, and with[v] with v added. Adds `more` vertices, from `from`
  // on, before the last.
  void Visit(T* with, T value, size_t from, int more) {
    const D d;
    const size_t stride = stride_;
    const size_t lanes = hn::Lanes(d);
    if (more == 1) {
      for (size_t i = 0; i < stride; i += lanes) Keep(BestTwoMore(with, value, from, i), i);
      return;
    }
    const size_t end = problem_.exactly ? n_ + 1 - more : n_;
    T* const next = with + stride;
    if (more > 2) {
      for (size_t v = from; v < end; ++v) {
        Extend(with, value, v, next);
        Visit(next, with[v], v + 1, more - 1);
      }
    } else {
      // All the rows first, so that the loop that takes the time never waits for a store.
      for (size_t v = from; v < end; ++v) Extend(with, value, v, next + v * stride);
      for (size_t i = 0; i < stride; i += lanes) {
        auto best = hn::Set(d, kOut);
        for (size_t v = from; v < end; ++v) {
          best = hn::Max(best, BestTwoMore(next + v * stride, with[v], v + 1, i));
        }
        Keep(best, i);
      }
    }
    if (problem_.exactly) return;
    for (size_t i = 0; i < stride; i += lanes) Keep(hn::Load(d, with + i), i);
  }

  HWY_INLINE void Extend(const T* with, T value, size_t v, T* next) const {
    const D d;
    const size_t stride = stride_;
    const auto gain = hn::Set(d, static_cast<T>(with[v] - value));
    const T* const row = bonuses_ + v * stride;
    for (size_t i = 0; i < stride; i += hn::Lanes(d)) {
      hn::Store(hn::Add(hn::Add(hn::Load(d, with + i), gain), hn::Load(d, row + i)), d, next + i);
    }
  }

  // For each vertex in the vector at i, the best value with it and one more, from `from` on.
  HWY_INLINE hn::Vec<D> BestTwoMore(const T* with, T value, size_t from, size_t i) const {
    const D d;
    const T* row = bonuses_ + from * stride_ + i;
    // Adding no other vertex is allowed unless the size is fixed, and then there is always one.
    auto best = hn::Set(d, problem_.exactly ? kOut : value);
    size_t v = from;
    for (; v + 1 < n_; v += 2, row += 2 * stride_) {
      best = hn::Max(best, hn::Max(hn::Add(hn::Set(d, with[v]), hn::Load(d, row)),
                                   hn::Add(hn::Set(d, with[v + 1]), hn::Load(d, row + stride_))));
    }
    if (v < n_) best = hn::Max(best, hn::Add(hn::Set(d, with[v]), hn::Load(d, row)));
    // Adding kOut twice would overflow. A lane whose vertex is in the set has it once, in `with`:
    // that vertex is before `from`, so its lane of `best` is a true value.
    return hn::Add(best, hn::Sub(hn::Load(d, with + i), hn::Set(d, value)));
  }

  HWY_INLINE void Keep(hn::Vec<D> values, size_t i) {
    hn::Store(hn::Max(values, hn::Load(D(), best_ + i)), D(), best_ + i);
  }

  // Adds some of `members` to `set` that are together worth `missing`.
  bool Complete(std::span<const Vertex> members, Value missing, std::vector<Vertex>& set) const {
    const bool last = set.size() + 1 == problem_.k;
    for (size_t i = 0; i < members.size(); ++i) {
      const Vertex v = members[i];
      Value gain = problem_.gains[v];
      for (const Vertex u : set) gain += bonuses_[u * stride_ + v];
      const bool done = gain == missing && (last || !problem_.exactly);
      if (last && !done) continue;
      set.push_back(v);
      if (done || Complete(members.subspan(i + 1), missing - gain, set)) return true;
      set.pop_back();
    }
    return false;
  }

  const Subproblem<Value>& problem_;
  DenseKernel::Memory& memory_;
  const size_t n_;
  const size_t stride_;
  T* bonuses_;  // A row for each vertex.
  T* best_;     // The move values so far. Visit's rows follow.
};

void SolveDense(const Subproblem<Value>& problem, int lane_bytes, DenseKernel::Memory& memory,
                BestSets<Value>* answer) {
  if (lane_bytes == 2) return Enumeration<int16_t>(problem, memory).Solve(answer);
  if (lane_bytes == 4) return Enumeration<int32_t>(problem, memory).Solve(answer);
  Enumeration<int64_t>(problem, memory).Solve(answer);
}

}  // namespace kstep::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::search {
namespace {

HWY_EXPORT(SolveDense);

int LaneBytes(const Scale<int64_t>& scale) {
  return scale.magnitude < (1 << 12) ? 2 : scale.magnitude < (1 << 28) ? 4 : 8;
}

}  // namespace

double DenseKernel::Work(const Subproblem<Value>& problem, Vertex vertices) {
  constexpr double kStepsOfAVisit = 4;
  const double n = vertices;
  double sets = n;
  double steps = n;
  for (int size = 2; size < std::min<double>(problem.k, n + 1); ++size) {
    steps += kStepsOfAVisit * sets;
    sets *= (n - size + 1) / size;
  }
  return (steps + sets) * hwy::DivCeil(size_t{vertices} * LaneBytes(problem.scale), size_t{64});
}

void DenseKernel::Solve(const Subproblem<Value>& problem, BestSets<Value>* answer) {
  HWY_DYNAMIC_DISPATCH(SolveDense)(problem, LaneBytes(problem.scale), memory_, answer);
}

}  // namespace kstep::search
#endif
