#include "common/search/dense.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "common/base/status.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/search/dense.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::search::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// T is the lane type. Values must stay under an eighth of its range.
template <typename T>
class Enumeration {
 public:
  Enumeration(const Problem& problem, DenseKernel::Memory& memory)
      : problem_(problem),
        memory_(memory),
        n_(problem.vertices()),
        stride_(hwy::RoundUpTo(n_, hn::Lanes(D()))) {
    const size_t bytes = (n_ + problem.k + 1) * stride_ * sizeof(T);
    size_t room = bytes + HWY_MAX_BYTES;
    if (memory.table.size() < room) memory.table.resize(room);
    void* start = memory.table.data();
    bonuses_ = static_cast<T*>(std::align(HWY_MAX_BYTES, bytes, start, room));
    std::memset(bonuses_, 0, (n_ + 2) * stride_ * sizeof(T));
    best_ = bonuses_ + n_ * stride_;
    FillBonuses();
  }

  void Solve(Answer* answer) {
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

  // One loop over all edges: a loop for each row would mispredict its end every time.
  void FillBonuses() {
    const uint32_t first = problem_.offsets[0];
    const uint32_t entries = problem_.offsets[n_] - first;
    memory_.row_steps.assign(entries + 1, 0);
    uint32_t* const steps = memory_.row_steps.data();
    for (size_t v = 1; v < n_; ++v) steps[problem_.offsets[v] - first] += stride_;
    const Scale scale = problem_.scale;
    T* row = bonuses_;
    for (uint32_t i = 0; i < entries; ++i) {
      row += steps[i];
      row[problem_.neighbors[first + i]] =
          static_cast<T>(scale.Bonus(problem_.couplings[first + i]));
    }
    for (size_t v = 0; v < n_; ++v) bonuses_[v * stride_ + v] = kOut;
  }

  // The set so far is worth `value`, and with[v] with v added. Adds `more` vertices, from `from`
  // on, before the last.
  void Visit(T* with, T value, size_t from, int more) {
    const D d;
    if (more == 1) return VisitLastTwo(with, value, from);
    if (!problem_.exactly) {
      for (size_t i = 0; i < stride_; i += hn::Lanes(d)) Keep(hn::Load(d, with + i), i);
    }
    T* const next = with + stride_;
    const size_t end = problem_.exactly ? n_ + 1 - more : n_;
    for (size_t v = from; v < end; ++v) {
      const auto gain = hn::Set(d, static_cast<T>(with[v] - value));
      const T* const row = bonuses_ + v * stride_;
      for (size_t i = 0; i < stride_; i += hn::Lanes(d)) {
        hn::Store(hn::Add(hn::Add(hn::Load(d, with + i), gain), hn::Load(d, row + i)), d, next + i);
      }
      if (more == 2) {
        VisitLastTwo(next, with[v], v + 1);
      } else {
        Visit(next, with[v], v + 1, more - 1);
      }
    }
  }

  HWY_INLINE void VisitLastTwo(const T* with, T value, size_t from) {
    const D d;
    // Adding no second vertex is allowed unless the size is fixed, and then there is always one.
    const auto none = hn::Set(d, problem_.exactly ? kOut : value);
    const size_t n = n_;
    const size_t stride = stride_;
    for (size_t i = 0; i < stride; i += hn::Lanes(d)) {
      const T* row = bonuses_ + from * stride + i;
      auto even = none;
      auto odd = none;
      size_t v = from;
      for (; v + 1 < n; v += 2, row += 2 * stride) {
        even = hn::Max(even, hn::Add(hn::Set(d, with[v]), hn::Load(d, row)));
        odd = hn::Max(odd, hn::Add(hn::Set(d, with[v + 1]), hn::Load(d, row + stride)));
      }
      if (v < n) even = hn::Max(even, hn::Add(hn::Set(d, with[v]), hn::Load(d, row)));
      // No lane is out twice: one in the set so far is not v, so its maximum is a real value.
      Keep(hn::Add(hn::Max(even, odd), hn::Sub(hn::Load(d, with + i), hn::Set(d, value))), i);
    }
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

  const Problem& problem_;
  DenseKernel::Memory& memory_;
  const size_t n_;
  const size_t stride_;
  T* bonuses_;  // A row for each vertex.
  T* best_;     // The move values so far. A row for each depth of Visit follows.
};

void SolveDense(const Problem& problem, int lane_bytes, DenseKernel::Memory& memory,
                Answer* answer) {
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

int LaneBytes(const Scale& scale) {
  return scale.magnitude < (1 << 12) ? 2 : scale.magnitude < (1 << 28) ? 4 : 8;
}

}  // namespace

double DenseKernel::Work(const Problem& problem, Vertex vertices) {
  if (problem.k == 1) return 0;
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

void DenseKernel::Solve(const Problem& problem, Answer* answer) {
  if (problem.k > 1) {
    return HWY_DYNAMIC_DISPATCH(SolveDense)(problem, LaneBytes(problem.scale), memory_, answer);
  }
  const auto best = std::ranges::max_element(problem.gains);
  answer->best = *best;
  answer->set.assign(1, best - problem.gains.begin());
  answer->values.assign(problem.gains.begin(), problem.gains.end());
}

}  // namespace kstep::search
#endif
