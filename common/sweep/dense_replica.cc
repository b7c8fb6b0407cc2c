// Kernel::kDense: one replica, with a vertex in each vector lane. dense_state.h gives the method.
#include <algorithm>
#include <utility>

#include "common/base/vector_targets.h"
#include "common/graph/cut.h"
#include "common/sweep/dense_state.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/sweep/dense_replica.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// This must follow foreach_target.h.
#include "common/sweep/visit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<int16_t, kReplicas>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr int kWidth = hn::MaxLanes(d);
constexpr int kParts = kReplicas / kWidth;  // The vectors in a line.
constexpr int kBlock = DenseMatrix::kBlock;

constexpr hn::CappedTag<int32_t, kReplicas> d32;
constexpr hn::Rebind<int16_t, decltype(d32)> narrow;

// A step is at most 2 kDenseLevels and an entry 128, so this many products add up in 16 bits.
constexpr uint32_t kChangesInSum = 127 / kDenseLevels;

// Adds up step times entry over the changes, for the columns of one line. Multiplying a whole lane
// gives the low byte's product plus 256 times the high byte's, which is then taken off again.
HWY_INLINE void AddLines(const Lanes* lines, int planes, const DenseState::Change* change,
                         const DenseState::Change* end, int16_t* sums) {
  Vector both[kParts], high[kParts], steps = hn::Zero(d);
  for (int part = 0; part < kParts; ++part) both[part] = high[part] = hn::Zero(d);
  for (; change != end; ++change) {
    const Lanes* const line = lines + change->row;
    __builtin_prefetch(line + planes);  // The next block will want it.
    const Vector step = Spread(d, change->step);
    steps = hn::Add(steps, step);
    for (int part = 0; part < kParts; ++part) {
      const Vector entries = hn::Load(d, line->data() + part * kWidth);
      both[part] = hn::Add(both[part], hn::Mul(entries, step));
      high[part] = hn::Add(high[part], hn::Mul(hn::ShiftRight<8>(entries), step));
    }
  }
  for (int part = 0; part < kParts; ++part) {
    const Vector excess = hn::Add(hn::ShiftLeft<8>(high[part]), hn::ShiftLeft<7>(steps));
    hn::Store(hn::Sub(both[part], excess), d, sums + part * kWidth);
    hn::Store(high[part], d, sums + kReplicas + part * kWidth);
  }
}

HWY_INLINE void CatchUp(const DenseMatrix& matrix, uint32_t block, DenseState& state) {
  int32_t* const sums = &state.sums[block * kBlock];
  for (uint32_t& seen = state.seen[block]; seen < state.logged;) {
    const uint32_t end = std::min(state.logged, seen + kChangesInSum);
    for (int plane = 0; plane < matrix.planes; ++plane) {
      alignas(64) int16_t added[kBlock];
      AddLines(&matrix.lines[block * matrix.planes + plane], matrix.planes, state.log.data() + seen,
               state.log.data() + end, added);
      for (size_t i = 0; i < kBlock; i += hn::Lanes(d32)) {
        auto term = hn::PromoteTo(d32, hn::Load(narrow, added + i));
        if (plane + 1 < matrix.planes) term = hn::ShiftLeft<8>(term);
        hn::StoreU(hn::Add(hn::LoadU(d32, sums + i), term), d32, sums + i);
      }
    }
    seen = end;
  }
}

HWY_INLINE void FindFields(const DenseMatrix& matrix, size_t first, const DenseState& state,
                           int16_t* fields) {
  constexpr hn::Rebind<float, decltype(d32)> df;
  for (size_t i = first; i < first + kBlock; i += hn::Lanes(d32)) {
    const auto sum = hn::ConvertTo(df, hn::LoadU(d32, &state.sums[i]));
    const auto field = hn::ConvertTo(d32, hn::Mul(sum, hn::LoadU(df, &matrix.pulls[i])));
    const auto bias = hn::PromoteTo(d32, hn::LoadU(narrow, &state.biases[i]));
    hn::Store(hn::DemoteTo(narrow, hn::Add(field, bias)), narrow, fields + i - first);
  }
}

// Visits the vector of vertices from `first` on, as if one after another. It applies the rule to
// all, accepts the lanes up to the first whose level changes, corrects the later fields for that
// change, and tries again. move(field) gives the new x's. Returns the fields that counted.
template <typename Move>
HWY_INLINE Vector VisitInTurn(const DenseMatrix& matrix, size_t first, size_t vertices,
                              const Move& move, int16_t* block_fields, int16_t* x,
                              DenseState& state) {
  const Vector before = hn::LoadU(d, &state.levels[first]);
  const int within = first % kBlock;
  const auto lanes = hn::Iota(d, 0);
  auto open = hn::FirstN(d, std::min<size_t>(vertices - first, kWidth));
  Vector field = hn::Load(d, block_fields + within);
  DenseState::Change* change = state.log.data() + state.logged;
  for (;;) {
    const Vector moved = move(field);
    const Vector after = hn::MulFixedPoint15(moved, hn::Set(d, kDenseLevels));
    const intptr_t lane = hn::FindFirstTrue(d, hn::AndNot(hn::Eq(after, before), open));
    if (lane < 0) {
      hn::Store(moved, d, x + first);
      hn::StoreU(after, d, &state.levels[first]);
      state.logged = change - state.log.data();
      return field;
    }
    alignas(64) int16_t steps[kWidth];
    hn::Store(hn::Sub(after, before), d, steps);
    const size_t v = first + lane;
    *change++ = {static_cast<uint32_t>(v * matrix.row_size), {steps[lane], steps[lane]}};
    const Vector step = hn::Set(d, steps[lane]);
    const auto* const pulls = reinterpret_cast<const int16_t*>(&matrix.near_pulls[2 * v]);
    field = hn::SaturatedAdd(field, hn::Mul(step, hn::Load(d, pulls + within)));
    for (int i = within + kWidth; i < kBlock; i += kWidth) {
      const Vector pull = hn::Mul(step, hn::Load(d, pulls + i));
      hn::Store(hn::SaturatedAdd(hn::Load(d, block_fields + i), pull), d, block_fields + i);
    }
    open = hn::And(open, hn::Gt(lanes, hn::Set(d, static_cast<int16_t>(lane))));
  }
}

}  // namespace

void CatchUpAll(const DenseMatrix& matrix, DenseState& state) {
  for (uint32_t block = 0; block < matrix.blocks; ++block) CatchUp(matrix, block, state);
}

uint64_t DenseSweep(const DenseMatrix& matrix, size_t vertices, int16_t* x, int16_t* memories,
                    DenseState& state, const int16_t* draws, uint64_t rng_state) {
  alignas(64) int16_t fields[kBlock];
  const int16_t* slice = draws;
  for (size_t first = 0; first < vertices; first += kWidth) {
    if (first % kBlock == 0) {
      CatchUp(matrix, first / kBlock, state);
      FindFields(matrix, first, state, fields);
    }
    const int lane = first % kReplicas;
    if (lane == 0) slice = draws + NextDraw(rng_state);
    const Vector draw = hn::LoadU(d, slice + lane), own = hn::Load(d, x + first);
    if (state.coefficients.empty()) {
      const Vector temperature = hn::LoadU(d, &state.temperatures[first]);
      const auto move = [&](Vector field)
                            HWY_ATTR { return Metropolis(own, field, draw, temperature); };
      VisitInTurn(matrix, first, vertices, move, fields, x, state);
    } else {
      Linear<Tag> rule;
      rule.Load(state.coefficients[first / kReplicas], lane);
      const Vector memory = hn::Load(d, memories + first);
      const auto move = [&](Vector field)
                            HWY_ATTR { return rule.Position(own, field, draw, memory); };
      const Vector field = VisitInTurn(matrix, first, vertices, move, fields, x, state);
      hn::Store(rule.Memory(own, field), d, memories + first);
    }
  }
  return rng_state;
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(CatchUpAll);
HWY_EXPORT(DenseSweep);

namespace {

class DenseReplica final : public Replicas {
 public:
  explicit DenseReplica(const SweepGraph& swept) : Replicas(swept), matrix_(swept.matrix.value()) {
    const size_t padded = matrix_.pulls.size();
    state_.sums.resize(padded);
    state_.levels.resize(padded);
    state_.biases = swept.biases;
    state_.biases.resize(padded);
    state_.temperatures.resize(padded);
    state_.log.resize(2 * padded);
    state_.seen.resize(matrix_.blocks);
  }

  void Prepare(const Stage& stage) override {
    Replicas::Prepare(stage);
    std::ranges::copy(stage.temperatures, state_.temperatures.begin());
    state_.coefficients.resize(stage.coefficients.empty() ? 0 : 2 * matrix_.blocks);
    if (stage.coefficients.empty()) return;
    for (const SweepGraph::Group& group : swept_.groups) {
      for (int i = 0; i < Coefficients::kCount; ++i) {
        const int16_t value = stage.coefficients[group.kind].lanes[i][0];
        for (Vertex v = group.begin; v < group.end; ++v)
          state_.coefficients[v / kReplicas].lanes[i][v % kReplicas] = value;
      }
    }
  }

  void Sweep() override {
    ForgetSeen();
    rng_state_ = HWY_DYNAMIC_DISPATCH(DenseSweep)(matrix_, swept_.vertices.size(), positions(),
                                                  memories(), state_, draws(), rng_state_);
  }

  Population population() override {
    Population population = OnlyReplica();
    const Graph& graph = swept_.graph;
    const auto whole = [](int16_t level) { return std::abs(level) == kDenseLevels; };
    const auto levels = std::span(state_.levels).first(graph.vertices());
    if (matrix_.planes > 1 || !std::ranges::all_of(levels, whole)) {
      population.cuts[0] = CutValue(graph, population.SidesOf(0));
      return population;
    }
    // An edge is cut if the product of its ends' signs is −1, and each is counted from both ends.
    HWY_DYNAMIC_DISPATCH(CatchUpAll)(matrix_, state_);
    int64_t products = 0;
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      products += int64_t{state_.sums[v]} * levels[v] / (kDenseLevels * kDenseLevels);
      population.cuts[0] += population.sides[v] * graph.linear(v);
    }
    population.cuts[0] += static_cast<double>(matrix_.total - products) / 4 * matrix_.exact_unit;
    return population;
  }

 private:
  // Drops the part of the log that every block has seen. The first block has seen the least.
  void ForgetSeen() {
    const uint32_t seen = state_.seen.empty() ? 0 : state_.seen[0];
    std::shift_left(state_.log.begin(), state_.log.begin() + state_.logged, seen);
    state_.logged -= seen;
    for (uint32_t& own : state_.seen) own -= seen;
  }

  void Publish() override {
    HWY_DYNAMIC_DISPATCH(CatchUpAll)(matrix_, state_);
    ForgetSeen();
    for (Vertex v = 0; v < swept_.vertices.size(); ++v) {
      const auto level = static_cast<int16_t>((positions()[v] * kDenseLevels + (1 << 14)) >> 15);
      const auto step = static_cast<int16_t>(level - std::exchange(state_.levels[v], level));
      if (step != 0) state_.log[state_.logged++] = {v * matrix_.row_size, {step, step}};
    }
  }

  const DenseMatrix& matrix_;
  DenseState state_;
};

}  // namespace

std::unique_ptr<Replicas> MakeDenseReplica(const SweepGraph& swept) {
  return std::make_unique<DenseReplica>(swept);
}

}  // namespace kstep
#endif  // HWY_ONCE
