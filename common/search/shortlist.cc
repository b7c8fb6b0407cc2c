#include "common/search/shortlist.h"

#include <algorithm>
#include <numeric>

namespace kstep::search {

template <typename Value>
Greedy<Value> Shortlist<Value>::Reset(const Subproblem<Value>& problem) {
  problem_ = problem;
  const Vertex n = problem.vertices();
  vertices_.resize(n);
  std::iota(vertices_.begin(), vertices_.end(), 0);
  listed_.assign(n, 1);
  reach_.assign(n, 2 * (problem.k - 1) * problem.scale.coupling);
  return FlipGreedily();
}

template <typename Value>
Greedy<Value> Shortlist<Value>::FlipGreedily() {
  gains_.assign(problem_.gains.begin(), problem_.gains.end());
  Greedy<Value> greedy;
  Value value = 0;
  for (int size = 1; size <= problem_.k; ++size) {
    const Vertex v = std::ranges::max_element(gains_) - gains_.begin();
    value += gains_[v];
    greedy.least_gain = std::min(greedy.least_gain, gains_[v]);
    if (size == problem_.k || !problem_.exactly) greedy.value = std::max(greedy.value, value);
    gains_[v] = -kHighest<Value>;
    for (uint32_t i = problem_.offsets[v]; i < problem_.offsets[v + 1]; ++i) {
      gains_[problem_.neighbors[i]] += problem_.bonuses[i];
    }
  }
  return greedy;
}

template <typename Value>
void Shortlist<Value>::Narrow(Value least) {
  Drop(least);
  // Each vertex dropped lowers its neighbours' reach. Go on while that pays.
  for (size_t before = SIZE_MAX; vertices_.size() < before - before / 4;) {
    before = vertices_.size();
    TightenReach();
    Drop(least);
  }
}

template <typename Value>
void Shortlist<Value>::TightenReach() {
  for (const Vertex v : vertices_) {
    Value first = 0;
    Value second = 0;
    int count = 0;
    for (uint32_t i = problem_.offsets[v]; i < problem_.offsets[v + 1]; ++i) {
      // Multiplying saves a branch that could not be predicted.
      const Value bonus = problem_.bonuses[i] * listed_[problem_.neighbors[i]];
      second = std::max(second, std::min(first, bonus));
      first = std::max(first, bonus);
      count += bonus > 0;
    }
    reach_[v] = first + (std::min(count, problem_.k - 1) - 1) * second;
  }
}

template <typename Value>
void Shortlist<Value>::Drop(Value least) {
  const int others = problem_.k - 1;
  Largest<Value> potentials(others,
                            problem_.exactly ? -problem_.scale.magnitude / problem_.k - 1 : 0);
  for (const Vertex v : vertices_) potentials.See(Potential(v));
  const Value least_potential = least - potentials.Sum(others);
  // If the size is free, a member that costs more than it brings would be left out.
  const Value least_share = problem_.exactly ? kLowest<Value> : -problem_.scale.tolerance;
  size_t kept = 0;
  for (const Vertex v : vertices_) {
    const Value gain = problem_.gains[v];
    const bool promising = Potential(v) >= least_potential;
    const bool keep = promising & ((gain + reach_[v] >= least_share) | (gain >= least));
    listed_[v] = keep;
    vertices_[kept] = v;
    kept += keep;
  }
  vertices_.resize(kept);
}

template <typename Value>
void Shortlist<Value>::Remove(std::span<const Vertex> vertices) {
  for (const Vertex v : vertices) listed_[v] = 0;
  std::erase_if(vertices_, [&](Vertex v) { return !listed_[v]; });
}

template <typename Value>
std::vector<Vertex> Shortlist<Value>::RemoveSpare() {
  std::vector<Vertex> spare;
  int seen = 0;
  for (const Vertex v : vertices_) {
    const bool idle = problem_.offsets[v] == problem_.offsets[v + 1] && problem_.gains[v] == 0;
    if (idle && ++seen >= problem_.k) spare.push_back(v);
  }
  if (spare.size() > 1) Remove(std::span(spare).subspan(1));
  return spare;
}

template <typename Value>
void Shortlist<Value>::Sort() {
  if (vertices_.size() == problem_.vertices()) TightenReach();
  order_.clear();
  for (const Vertex v : vertices_) order_.emplace_back(-Potential(v), v);
  std::sort(order_.begin(), order_.end());
  for (size_t i = 0; i < order_.size(); ++i) vertices_[i] = order_[i].second;
}

template <typename Value>
Subproblem<Value> Shortlist<Value>::Restrict() {
  const size_t n = vertices_.size();
  place_.resize(problem_.vertices());
  gains_.resize(n);
  offsets_.resize(n + 1);
  size_t room = 0;
  for (size_t i = 0; i < n; ++i) {
    const Vertex v = vertices_[i];
    place_[v] = i;
    gains_[i] = problem_.gains[v];
    room += problem_.offsets[v + 1] - problem_.offsets[v];
  }
  if (neighbors_.size() < room) {
    neighbors_.resize(room);
    bonuses_.resize(room);
  }
  uint32_t size = 0;
  for (size_t i = 0; i < n; ++i) {
    const uint32_t end = problem_.offsets[vertices_[i] + 1];
    for (uint32_t j = problem_.offsets[vertices_[i]]; j < end; ++j) {
      const Vertex u = problem_.neighbors[j];
      neighbors_[size] = place_[u];
      bonuses_[size] = problem_.bonuses[j];
      size += listed_[u];
    }
    offsets_[i + 1] = size;
  }
  const int k = static_cast<int>(std::min<size_t>(problem_.k, n));
  return {gains_, offsets_, neighbors_, bonuses_, problem_.scale, k, problem_.exactly};
}

template class Shortlist<int64_t>;
template class Shortlist<Exact>;

}  // namespace kstep::search
