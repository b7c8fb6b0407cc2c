// Kernel::kWeighted and Kernel::kUnit: 32 replicas, one in each vector lane.
#include <algorithm>
#include <cmath>

#include "common/base/huge_pages.h"
#include "common/base/vector_targets.h"
#include "common/sweep/replicas.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/sweep/lane_replicas.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// This must follow foreach_target.h.
#include "common/sweep/visit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace {

using WideTag = hn::CappedTag<int16_t, kReplicas>;
// The unit kernel's 16-bit lane j holds a byte for replica j, and above it one for j + kHalf.
constexpr int kHalf = kReplicas / 2;
using HalfTag = hn::CappedTag<int16_t, kHalf>;
using Half = hn::Vec<HalfTag>;

// Each has a number for each replica of each position, except where it says otherwise.
struct Arrays {
  int16_t* positions;
  int16_t* memories;
  int16_t* products;     // If not null, a sweep leaves here each x times its field.
  char* levels;          // The records that SweepGraph::unit_arcs point into.
  const int16_t* draws;  // Replicas::draws().

  HWY_INLINE Arrays From(int lane) const {
    return {positions + lane, memories + lane, products ? products + lane : nullptr,
            levels + lane * sizeof(int16_t), draws + lane};
  }
};

// Each visitor serves one vector of replicas, of one group of vertices. It takes a position, its
// memory, x and field, and a draw, and returns the new x.

template <typename D>
struct Annealer {
  using V = hn::Vec<D>;
  HWY_INLINE Annealer(const Stage& stage, uint32_t /*kind*/, int /*lane*/)
      : temperatures(stage.temperatures.data()) {}

  HWY_INLINE V operator()(size_t i, int16_t* /*memory*/, V x, V field, V draw) const {
    return Metropolis(x, field, draw, hn::Set(D(), temperatures[i]));
  }

  const int16_t* temperatures;
};

template <typename D>
struct Follower {
  using V = hn::Vec<D>;
  HWY_INLINE Follower(const Stage& stage, uint32_t kind, int lane) {
    rule.Load(stage.coefficients[kind], lane);
  }

  HWY_INLINE V operator()(size_t /*i*/, int16_t* memory, V x, V field, V draw) const {
    const V before = hn::Load(D(), memory);
    hn::Store(rule.Memory(x, field), D(), memory);
    return rule.Position(x, field, draw, before);
  }

  Linear<D> rule;
};

// In units of kFieldOne. No pull is more than one, so four add up without overflow.
HWY_INLINE hn::Vec<WideTag> WeightedField(const SweepGraph::Arc* arc, uint32_t degree,
                                          const int16_t* x, const int16_t* bias) {
  constexpr WideTag d;
  const auto pull = [&](int k) HWY_ATTR {
    return hn::MulFixedPoint15(hn::Load(d, x + size_t{arc[k].position} * kReplicas),
                               Spread(d, arc[k].pull));
  };
  const SweepGraph::Arc* const end = arc + degree;
  auto field = hn::Zero(d);
  if (degree & 1) field = pull(0), ++arc;
  if (degree & 2) field = hn::Add(field, hn::Add(pull(0), pull(1))), arc += 2;
  // Early, since the edges often cancel it, and sums saturate.
  if (bias != nullptr) field = hn::SaturatedAdd(field, hn::Set(d, *bias));
  for (; arc != end; arc += 4)
    field = hn::SaturatedAdd(field, hn::Add(hn::Add(pull(0), pull(1)), hn::Add(pull(2), pull(3))));
  return field;
}

// Returns the new x. `at` is a place in the arrays.
template <typename D, typename Visitor>
HWY_INLINE hn::Vec<D> Visit(D d, const Visitor& visitor, const Arrays& arrays, size_t i, size_t at,
                            hn::Vec<D> field, const int16_t* draw) {
  const auto x = hn::Load(d, arrays.positions + at);
  if (arrays.products != nullptr) hn::Store(hn::MulFixedPoint15(x, field), d, arrays.products + at);
  const auto moved = visitor(i, arrays.memories + at, x, field, hn::LoadU(d, draw));
  hn::Store(moved, d, arrays.positions + at);
  return moved;
}

template <template <typename> class Visitor>
uint64_t WeightedSweep(const SweepGraph& swept, const Stage& stage, const Arrays& all,
                       uint64_t rng_state) {
  constexpr WideTag d;
  const int16_t* const biases = swept.biases.empty() ? nullptr : swept.biases.data();
  for (const SweepGraph::Group group : swept.groups) {
    const uint64_t group_rng_state = rng_state;
    for (int lane = 0; lane < kReplicas; lane += hn::MaxLanes(d)) {
      const Visitor<WideTag> visitor(stage, group.kind, lane);
      const Arrays arrays = all.From(lane);
      const SweepGraph::Arc* arcs = swept.arcs.data() + group.first_arc;
      rng_state = group_rng_state;
      for (size_t i = group.begin; i < group.end; ++i, arcs += group.degree) {
        const auto field =
            WeightedField(arcs, group.degree, arrays.positions, biases ? biases + i : nullptr);
        Visit(d, visitor, arrays, i, i * kReplicas, field, arrays.draws + NextDraw(rng_state));
      }
    }
  }
  return rng_state;
}

// A byte is kUnitLevels (1 + x), rounded, so this many add up with no carry.
constexpr uint32_t kBytesInSum = 255 / (2 * kUnitLevels);

HWY_INLINE Half AddBytes(const uint32_t* arc, uint32_t count, const char* levels) {
  const auto at = [&](int k) HWY_ATTR {
    return hn::Load(HalfTag(), reinterpret_cast<const int16_t*>(levels + arc[k]));
  };
  const uint32_t* const end = arc + count;
  Half sum = hn::Zero(HalfTag());
  if (count & 1) sum = at(0), ++arc;
  if (count & 2) sum = hn::Add(sum, hn::Add(at(0), at(1))), arc += 2;
  for (; arc != end; arc += 4)
    sum = hn::Add(sum, hn::Add(hn::Add(at(0), at(1)), hn::Add(at(2), at(3))));
  return sum;
}

// With one stride of kReplicas, the second store replaces the first.
HWY_INLINE void ShowLevels(Half low, Half high, char* record, uint32_t stride) {
  constexpr HalfTag d;
  const Half levels = hn::Set(d, kUnitLevels), middle = hn::Set(d, 0x101 * kUnitLevels);
  const Half both = hn::Add(hn::MulFixedPoint15(low, levels),
                            hn::ShiftLeft<8>(hn::MulFixedPoint15(high, levels)));
  hn::Store(hn::Sub(middle, both), d, reinterpret_cast<int16_t*>(record + stride - kReplicas));
  hn::Store(hn::Add(middle, both), d, reinterpret_cast<int16_t*>(record));
}

HWY_INLINE Half HighBytes(Half words) {
  return hn::BitCast(HalfTag(),
                     hn::ShiftRight<8>(hn::BitCast(hn::RebindToUnsigned<HalfTag>(), words)));
}

// Without kGeneral, the graph has no biases and the group's degree is at most kBytesInSum.
template <bool kGeneral, typename Visitor>
HWY_INLINE uint64_t UnitVisits(const SweepGraph& swept, SweepGraph::Group group,
                               const Visitor (&visitors)[2], const Arrays arrays,
                               uint64_t rng_state) {
  constexpr HalfTag d;
  const uint32_t* arcs = swept.unit_arcs.data() + group.first_arc;
  const int16_t* const pulls = swept.unit_pulls.data();
  const int16_t* const biases = swept.biases.empty() ? nullptr : swept.biases.data();
  const uint32_t stride = swept.unit_stride;
  const Half middle = hn::Set(d, static_cast<int16_t>(kUnitLevels * group.degree));
  for (size_t i = group.begin; i < group.end; ++i, arcs += group.degree) {
    Half sums[2];
    if constexpr (kGeneral) {
      sums[0] = sums[1] = hn::Zero(d);
      for (uint32_t done = 0; done < group.degree; done += kBytesInSum / 4 * 4) {
        const Half bytes = AddBytes(arcs + done, std::min(group.degree - done, kBytesInSum / 4 * 4),
                                    arrays.levels);
        sums[0] = hn::Add(sums[0], hn::And(bytes, hn::Set(d, 0xff)));
        sums[1] = hn::Add(sums[1], HighBytes(bytes));
      }
    } else {
      const Half bytes = AddBytes(arcs, group.degree, arrays.levels);
      sums[0] = hn::And(bytes, hn::Set(d, 0xff));
      sums[1] = HighBytes(bytes);
    }
    const Half pull = hn::Set(d, pulls[i]);
    const int16_t* const draw = arrays.draws + NextDraw(rng_state);
    Half moved[2];
    for (int half = 0; half < 2; ++half) {
      const Half sum = hn::Sub(middle, sums[half]);
      Half field = hn::Mul(sum, pull);
      if constexpr (kGeneral) {
        // A product that does not fit a lane becomes the nearest that does.
        const auto fits = hn::Eq(hn::MulHigh(sum, pull), hn::BroadcastSignBit(field));
        field =
            hn::IfThenElse(fits, field, hn::Xor(hn::BroadcastSignBit(sum), hn::Set(d, INT16_MAX)));
        if (biases != nullptr) field = hn::SaturatedAdd(field, hn::Set(d, biases[i]));
      }
      moved[half] = Visit(d, visitors[half], arrays, i, i * kReplicas + half * kHalf, field,
                          draw + half * kHalf);
    }
    ShowLevels(moved[0], moved[1], arrays.levels + i * stride, stride);
  }
  return rng_state;
}

template <template <typename> class Visitor>
uint64_t UnitSweep(const SweepGraph& swept, const Stage& stage, const Arrays& all,
                   uint64_t rng_state) {
  for (const SweepGraph::Group group : swept.groups) {
    const uint64_t first = rng_state;
    for (int lane = 0; lane < kHalf; lane += hn::MaxLanes(HalfTag())) {
      const Visitor<HalfTag> visitors[2] = {{stage, group.kind, lane},
                                            {stage, group.kind, lane + kHalf}};
      rng_state = swept.biases.empty() && group.degree <= kBytesInSum
                      ? UnitVisits<false>(swept, group, visitors, all.From(lane), first)
                      : UnitVisits<true>(swept, group, visitors, all.From(lane), first);
    }
  }
  return rng_state;
}

}  // namespace

uint64_t LaneSweep(const SweepGraph& swept, const Stage& stage, int16_t* positions,
                   int16_t* memories, int16_t* products, char* levels, const int16_t* draws,
                   uint64_t rng_state) {
  const bool anneals = stage.coefficients.empty();
  const auto sweep = swept.kernel == Kernel::kUnit
                         ? (anneals ? UnitSweep<Annealer> : UnitSweep<Follower>)
                         : (anneals ? WeightedSweep<Annealer> : WeightedSweep<Follower>);
  return sweep(swept, stage, {positions, memories, products, levels, draws}, rng_state);
}

void AddScores(const SweepGraph& swept, const int16_t* positions, const int16_t* products,
               float* scores) {
  constexpr hn::CappedTag<float, kReplicas> df;
  constexpr hn::RebindToSigned<decltype(df)> di;
  constexpr hn::Rebind<int16_t, decltype(df)> d;
  constexpr int kWidth = hn::MaxLanes(df), kParts = kReplicas / kWidth;
  hn::Vec<decltype(df)> sums[kParts];
  for (int part = 0; part < kParts; ++part) sums[part] = hn::Load(df, scores + part * kWidth);
  for (size_t i = 0; i < swept.vertices.size(); ++i) {
    for (int part = 0; part < kParts; ++part) {
      const size_t at = i * kReplicas + part * kWidth;
      auto product = hn::PromoteTo(di, hn::Load(d, products + at));
      // Each edge is counted from both ends, so a bias must count twice too.
      if (!swept.biases.empty()) {
        const auto bias =
            hn::MulFixedPoint15(hn::Load(d, positions + at), hn::Set(d, swept.biases[i]));
        product = hn::Add(product, hn::PromoteTo(di, bias));
      }
      sums[part] =
          hn::Add(sums[part], hn::Mul(hn::ConvertTo(df, product), hn::Set(df, swept.scales[i])));
    }
  }
  for (int part = 0; part < kParts; ++part) hn::Store(sums[part], df, scores + part * kWidth);
}

void ShowAllLevels(const SweepGraph& swept, const int16_t* positions, char* levels) {
  constexpr HalfTag d;
  for (size_t i = 0; i < swept.vertices.size(); ++i) {
    for (int lane = 0; lane < kHalf; lane += hn::MaxLanes(d)) {
      const int16_t* const x = positions + i * kReplicas + lane;
      ShowLevels(hn::Load(d, x), hn::Load(d, x + kHalf),
                 levels + i * swept.unit_stride + lane * sizeof(int16_t), swept.unit_stride);
    }
  }
}

void ReadSides(const SweepGraph& swept, const int16_t* positions, uint32_t* sides) {
  constexpr WideTag d;
  constexpr int kWidth = hn::MaxLanes(d);
  for (size_t i = 0; i < swept.vertices.size(); ++i) {
    uint32_t word = 0;
    for (int lane = 0; lane < kReplicas; lane += kWidth) {
      uint8_t bytes[8] = {};
      const auto x = hn::Load(d, positions + i * kReplicas + lane);
      hn::StoreMaskBits(d, hn::Lt(x, hn::Zero(d)), bytes);
      for (int byte = 0; byte * 8 < kWidth; ++byte) {
        word |= uint32_t{bytes[byte]} << (lane + 8 * byte);
      }
    }
    sides[swept.vertices[i]] = word;
  }
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(LaneSweep);
HWY_EXPORT(AddScores);
HWY_EXPORT(ShowAllLevels);
HWY_EXPORT(ReadSides);

namespace {

class LaneReplicas final : public Replicas {
 public:
  explicit LaneReplicas(const SweepGraph& swept)
      : Replicas(swept),
        levels_(ZerosOnHugePages<Lanes>(
            swept.unit_pulls.size() * swept.unit_stride / sizeof(Lanes) + 1)) {}

  void Sweep() override { SweepInto(nullptr); }

  void SweepAndScore(PerReplica<float>& scores) override {
    products_.resize(swept_.vertices.size() + 1);
    SweepInto(products_[0].data());
    HWY_DYNAMIC_DISPATCH(AddScores)(swept_, positions(), products_[0].data(), scores.data());
  }

  Population population() override {
    Population population{std::vector<uint32_t>(swept_.vertices.size())};
    HWY_DYNAMIC_DISPATCH(ReadSides)(swept_, positions(), population.sides.data());
    population.Count(swept_.graph);
    return population;
  }

 private:
  void SweepInto(int16_t* products) {
    rng_state_ = HWY_DYNAMIC_DISPATCH(LaneSweep)(swept_, stage_, positions(), memories(), products,
                                                 levels(), draws(), rng_state_);
  }

  void Publish() override {
    if (swept_.kernel == Kernel::kUnit)
      HWY_DYNAMIC_DISPATCH(ShowAllLevels)(swept_, positions(), levels());
  }

  char* levels() { return reinterpret_cast<char*>(levels_.data()); }

  std::vector<Lanes> levels_;
  std::vector<Lanes> products_;
};

}  // namespace

std::unique_ptr<Replicas> MakeLaneReplicas(const SweepGraph& swept) {
  return std::make_unique<LaneReplicas>(swept);
}

}  // namespace kstep
#endif  // HWY_ONCE
