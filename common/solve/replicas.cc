// The kernel's numbers are 16-bit fixed point. MulFixedPoint15(a, b) is a · b / 2^15.
//
//   number                          one is    range
//   position x, noise               2^15      ±1
//   pull, field, bias               2^12      ±8, in units of the vertex's scale
//   coefficient of a field          2^12      ±8
//   other coefficients, memory      2^9       ±64
//   temperature                     2^13      0 to 4, in units of the vertex's scale
//   exponential draw                2^11      0 to 16
//   loss, and the loss allowed      2^9       of twice the cut, in units of the scale
//
// A vertex's side is the sign bit of x. With that bit spread over a lane, XOR negates a number to
// within one unit, and subtracting the lane afterwards makes it exact.
#include "common/solve/replicas.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

// The kernel keeps vectors in arrays, which these targets' vectors cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/solve/replicas.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<int16_t, kReplicas>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr int kWidth = hn::MaxLanes(d);

HWY_INLINE Vector Pull(const SweepGraph::Arc& arc, const int16_t* positions) {
#if HWY_TARGET == HWY_SCALAR
  const Vector pull = hn::Set(d, arc.pull[0]);
#else
  int32_t twice = 0;
  std::memcpy(&twice, arc.pull, sizeof twice);
  const Vector pull = hn::BitCast(d, hn::Set(hn::Repartition<int32_t, Tag>(), twice));
#endif
  return hn::MulFixedPoint15(hn::Load(d, positions + size_t{arc.position} * kReplicas), pull);
}

// In units of kFieldOne. No pull is more than one, so four add up without overflow.
HWY_INLINE Vector Field(const SweepGraph::Arc* arc, uint32_t degree, const int16_t* x,
                        const int16_t* bias) {
  const SweepGraph::Arc* const end = arc + degree;
  Vector field = hn::Zero(d);
  if (degree & 1) field = Pull(*arc++, x);
  if (degree & 2) {
    field = hn::Add(field, hn::Add(Pull(arc[0], x), Pull(arc[1], x)));
    arc += 2;
  }
  // Early, since the edges often cancel it, and sums saturate.
  if (bias != nullptr) field = hn::SaturatedAdd(field, hn::Set(d, *bias));
  for (; arc != end; arc += 4) {
    field = hn::SaturatedAdd(field, hn::Add(hn::Add(Pull(arc[0], x), Pull(arc[1], x)),
                                            hn::Add(Pull(arc[2], x), Pull(arc[3], x))));
  }
  return field;
}

// The sweep that both rules share. make_rule(kind, lane) returns a function that takes a position,
// its x, its field and a draw from `table`, and returns the new x. A draw is a slice of the table
// at a random place, which costs one load.
template <bool kBiased, typename MakeRule>
HWY_INLINE uint64_t SweepWith(const SweepGraph& swept, Lanes* positions, const int16_t* table,
                              uint64_t rng_state, const MakeRule& make_rule) {
  const SweepGraph::Arc* group_arcs = swept.arcs.data();
  const int16_t* const biases = swept.biases.data();
  size_t begin = 0;
  for (const SweepGraph::Group group : swept.groups) {
    const uint64_t group_rng_state = rng_state;
    for (int lane = 0; lane < kReplicas; lane += kWidth) {
      const auto rule = make_rule(group.kind, lane);
      int16_t* const x = reinterpret_cast<int16_t*>(positions) + lane;
      const SweepGraph::Arc* arcs = group_arcs;
      rng_state = group_rng_state;
      for (size_t i = begin; i < group.end; ++i, arcs += group.degree) {
        rng_state = rng_state * 6364136223846793005 + 1442695040888963407;
        const Vector draw = hn::LoadU(d, table + (rng_state >> 52) + lane);
        const Vector field = Field(arcs, group.degree, x, kBiased ? biases + i : nullptr);
        hn::Store(rule(i, hn::Load(d, x + i * kReplicas), field, draw), d, x + i * kReplicas);
      }
    }
    group_arcs += (group.end - begin) * group.degree;
    begin = group.end;
  }
  return rng_state;
}

template <typename MakeRule>
HWY_INLINE uint64_t Sweep(const SweepGraph& swept, Lanes* positions, const int16_t* table,
                          uint64_t rng_state, const MakeRule& make_rule) {
  return swept.biases.empty() ? SweepWith<false>(swept, positions, table, rng_state, make_rule)
                              : SweepWith<true>(swept, positions, table, rng_state, make_rule);
}

struct Metropolis {
  const int16_t* temperatures;

  HWY_INLINE Vector operator()(size_t i, Vector x, Vector field, Vector exponential) const {
    const Vector side = hn::BroadcastSignBit(x);
    const Vector loss = hn::ShiftRight<2>(hn::SaturatedSub(hn::Xor(field, side), side));
    const Vector allowed = hn::MulFixedPoint15(exponential, hn::Set(d, temperatures[i]));
    const Vector flip = hn::BroadcastSignBit(hn::Sub(loss, allowed));
    return hn::Xor(x, flip);
  }
};

struct Linear {
  using enum Coefficients::Index;
  Vector c[kCount];
  int16_t* memories;

  // Only the field's terms and the memory are large enough to overflow.
  HWY_INLINE Vector operator()(size_t i, Vector x, Vector field, Vector noise) const {
    const Vector side = hn::BroadcastSignBit(x);
    Vector now = hn::Add(hn::MulFixedPoint15(x, c[kPosition]), hn::Xor(side, c[kSide]));
    now = hn::Add(now, hn::MulFixedPoint15(noise, c[kNoise]));
    now = hn::SaturatedAdd(now, hn::Load(d, memories + i * kReplicas));
    now = hn::SaturatedAdd(now, hn::MulFixedPoint15(field, c[kField]));
    Vector later = hn::Add(hn::MulFixedPoint15(x, c[kLaterPosition]), hn::Xor(side, c[kLaterSide]));
    later = hn::SaturatedAdd(later, hn::MulFixedPoint15(field, c[kLaterField]));
    hn::Store(later, d, memories + i * kReplicas);
    constexpr int16_t kMost = Coefficients::kSumOne - 1;
    // From a sum's units to a position's.
    return hn::ShiftLeft<6>(hn::Min(hn::Max(now, hn::Set(d, -kMost)), hn::Set(d, kMost)));
  }
};

uint64_t AnnealSweep(const SweepGraph& swept, Lanes* positions, const int16_t* exponentials,
                     uint64_t rng_state, const int16_t* temperatures) {
  return Sweep(swept, positions, exponentials, rng_state,
               [&](uint32_t, int) { return Metropolis{temperatures}; });
}

uint64_t FollowSweep(const SweepGraph& swept, Lanes* positions, const int16_t* noise,
                     uint64_t rng_state, const Coefficients* coefficients, Lanes* memories) {
  return Sweep(swept, positions, noise, rng_state, [&](uint32_t kind, int lane) HWY_ATTR {
    Linear rule;
    for (int i = 0; i < Coefficients::kCount; ++i) {
      rule.c[i] = hn::Load(d, &coefficients[kind].lanes[i][lane]);
    }
    rule.memories = reinterpret_cast<int16_t*>(memories) + lane;
    return rule;
  });
}

void ReadSides(const SweepGraph& swept, const Lanes* positions, uint32_t* sides) {
  for (size_t i = 0; i < swept.vertices.size(); ++i) {
    uint32_t word = 0;
    for (int lane = 0; lane < kReplicas; lane += kWidth) {
      uint8_t bytes[8] = {};
      hn::StoreMaskBits(d, hn::Lt(hn::Load(d, &positions[i][lane]), hn::Zero(d)), bytes);
      for (int byte = 0; byte * 8 < kWidth; ++byte) {
        word |= uint32_t{bytes[byte]} << (lane + 8 * byte);
      }
    }
    sides[swept.vertices[i]] = word;
  }
}

void AddUpCuts(const Graph& graph, const uint32_t* sides, double* cuts) {
  constexpr hn::CappedTag<double, kReplicas> dd;
  constexpr hn::RebindToUnsigned<decltype(dd)> du;
  constexpr int kDoubles = hn::MaxLanes(dd), kParts = kReplicas / kDoubles;
  PerReplica<uint64_t> bits;
  for (int r = 0; r < kReplicas; ++r) bits[r] = uint64_t{1} << r;
  hn::Vec<decltype(dd)> sums[kParts];
  for (auto& sum : sums) sum = hn::Zero(dd);
  const auto add = [&](uint32_t replicas, double term) HWY_ATTR {
    const auto chosen = hn::Set(du, replicas);
    const auto weight = hn::Set(dd, term);
    for (int part = 0; part < kParts; ++part) {
      const auto cut =
          hn::RebindMask(dd, hn::TestBit(chosen, hn::Load(du, &bits[part * kDoubles])));
      sums[part] = hn::IfThenElse(cut, hn::Add(sums[part], weight), sums[part]);
    }
  };
  for (Vertex u = 0; u < graph.vertices(); ++u) {
    const auto neighbors = graph.neighbors(u);
    // Both ends count each edge: that is quicker than a branch that cannot be foreseen.
    for (size_t i = 0; i < neighbors.size(); ++i)
      add(sides[u] ^ sides[neighbors[i]], graph.weights(u)[i]);
  }
  for (Vertex u = 0; u < graph.linear().size(); ++u) add(sides[u], 2 * graph.linear(u));
  for (int part = 0; part < kParts; ++part) {
    hn::Store(hn::Mul(sums[part], hn::Set(dd, 0.5)), dd, cuts + part * kDoubles);
  }
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(AnnealSweep);
HWY_EXPORT(FollowSweep);
HWY_EXPORT(ReadSides);
HWY_EXPORT(AddUpCuts);

namespace {

constexpr int kDraws = 1 << 12;
constexpr int kQuenchSweeps = 3;

// A distribution's quantiles in a random order, with the first few again at the end.
using Table = std::array<int16_t, kDraws + kReplicas>;

Table Tabulate(double (*quantile)(double)) {
  std::array<int, kDraws> order;
  std::iota(order.begin(), order.end(), 0);
  Random({0}).Shuffle(order);
  Table table;
  for (size_t i = 0; i < table.size(); ++i) {
    table[i] = static_cast<int16_t>(quantile((order[i % kDraws] + 0.5) / kDraws));
  }
  return table;
}

// Neighbours are read at random, so on a large graph small pages cost a table walk for each edge.
std::vector<Lanes> ZerosOnHugePages(size_t count) {
  constexpr uintptr_t kHugePage = 2 << 20;
  std::vector<Lanes> lanes;
  lanes.reserve(count);
  auto* const bytes = reinterpret_cast<char*>(lanes.data());
  const size_t skip = -reinterpret_cast<uintptr_t>(bytes) % kHugePage, size = count * sizeof(Lanes);
  if (size >= skip + kHugePage) madvise(bytes + skip, size - skip, MADV_HUGEPAGE);
  lanes.resize(count);
  return lanes;
}

int16_t Rounded(int16_t x) { return x < 0 ? INT16_MIN : INT16_MAX; }

}  // namespace

Sides Population::SidesOf(int replica) const {
  Sides own(sides.size());
  for (size_t v = 0; v < sides.size(); ++v) own[v] = (sides[v] >> replica) & 1;
  return own;
}

std::array<int, kReplicas> Population::Ranking() const {
  std::array<int, kReplicas> ranking;
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater(), [&](int r) { return cuts[r]; });
  return ranking;
}

Replicas::Replicas(const SweepGraph& swept, Random& random)
    : swept_(swept),
      positions_(ZerosOnHugePages(swept.vertices.size())),
      rng_state_(random.Bits()) {
  for (Lanes& lanes : positions_) {
    for (int lane = 0; lane < kReplicas; lane += 4) {
      const uint64_t bits = random.Bits();
      std::memcpy(&lanes[lane], &bits, sizeof bits);
    }
    for (int16_t& x : lanes) x = Rounded(x);
  }
}

void Replicas::Place(std::span<const uint8_t> sides) {
  for (size_t i = 0; i < positions_.size(); ++i) {
    positions_[i].fill(sides[swept_.vertices[i]] ? INT16_MIN : INT16_MAX);
  }
}

void Replicas::Anneal(std::span<const int16_t> temperatures) {
  // Times a temperature, these are in the units of Metropolis's loss.
  static const Table exponentials = Tabulate([](double p) { return -2048 * std::log(p); });
  rng_state_ = HWY_DYNAMIC_DISPATCH(AnnealSweep)(swept_, positions_.data(), exponentials.data(),
                                                 rng_state_, temperatures.data());
}

void Replicas::Follow(std::span<const Coefficients> coefficients) {
  static const Table noise = Tabulate([](double p) { return 32768 * (2 * p - 1); });
  if (memories_.empty()) memories_ = ZerosOnHugePages(positions_.size());
  rng_state_ = HWY_DYNAMIC_DISPATCH(FollowSweep)(swept_, positions_.data(), noise.data(),
                                                 rng_state_, coefficients.data(), memories_.data());
}

void Replicas::Quench() {
  for (Lanes& lanes : positions_) {
    for (int16_t& x : lanes) x = Rounded(x);
  }
  const std::vector<int16_t> frozen(positions_.size());
  for (int sweep = 0; sweep < kQuenchSweeps; ++sweep) Anneal(frozen);
}

void Replicas::Resample(const std::array<int, kReplicas>& parents) {
  std::vector<std::pair<int, int>> moves;
  for (int r = 0; r < kReplicas; ++r) {
    if (parents[r] != r) moves.emplace_back(r, parents[r]);
  }
  for (std::vector<Lanes>* state : {&positions_, &memories_}) {
    for (Lanes& lanes : *state) {
      const Lanes before = lanes;
      for (const auto& [child, parent] : moves) lanes[child] = before[parent];
    }
  }
}

Population Replicas::population() const {
  Population population{std::vector<uint32_t>(positions_.size())};
  HWY_DYNAMIC_DISPATCH(ReadSides)(swept_, positions_.data(), population.sides.data());
  HWY_DYNAMIC_DISPATCH(AddUpCuts)(swept_.graph, population.sides.data(), population.cuts.data());
  return population;
}

}  // namespace kstep
#endif  // HWY_ONCE
