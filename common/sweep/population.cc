#include "common/sweep/population.h"

#include <algorithm>
#include <numeric>

#include "common/base/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/sweep/population.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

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
      sums[part] = hn::Add(sums[part], hn::IfThenElseZero(cut, weight));
    }
  };
  for (Vertex u = 0; u < graph.vertices(); ++u) {
    const auto neighbors = graph.neighbors(u);
    for (size_t i = 0; i < neighbors.size() && neighbors[i] < u; ++i)
      add(sides[u] ^ sides[neighbors[i]], graph.weights(u)[i]);
  }
  for (Vertex u = 0; u < graph.linear().size(); ++u) add(sides[u], graph.linear(u));
  for (int part = 0; part < kParts; ++part) hn::Store(sums[part], dd, cuts + part * kDoubles);
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(AddUpCuts);

Sides Population::SidesOf(int replica) const {
  Sides own(sides.size());
  for (size_t v = 0; v < sides.size(); ++v) own[v] = (sides[v] >> replica) & 1;
  return own;
}

std::vector<int> Population::Ranking() const {
  std::vector<int> ranking(size);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater(), [&](int r) { return cuts[r]; });
  return ranking;
}

void Population::Append(const Population& other) {
  for (size_t v = 0; v < sides.size(); ++v) sides[v] |= other.sides[v] << size;
  std::copy_n(other.cuts.begin(), other.size, cuts.begin() + size);
  size += other.size;
}

void Population::Count(const Graph& graph) {
  HWY_DYNAMIC_DISPATCH(AddUpCuts)(graph, sides.data(), cuts.data());
}

}  // namespace kstep
#endif  // HWY_ONCE
