#include "common/solve/samples.h"

#include <algorithm>
#include <queue>

#include "common/graph/cut.h"

namespace kstep {

SamplePool::SamplePool(const Graph& graph, size_t count, bool mirrors)
    : graph_(graph), count_(count), keys_(graph.vertices()) {
  Random random({0});
  for (uint64_t& key : keys_) key = random.Bits();
  if (!mirrors) mirror_ = Hash(Sides(graph.vertices(), 1));
}

uint64_t SamplePool::Hash(const Sides& sides) const {
  uint64_t hash = 0;
  for (Vertex v = 0; v < sides.size(); ++v) hash ^= keys_[v] * sides[v];
  return hash;
}

bool SamplePool::Admits(double value) const {
  return waiting_.size() < count_ || value >= waiting_.rbegin()->first.first;
}

void SamplePool::Add(double value, uint64_t hash, Entry entry) {
  if (!names_.insert(Name(hash)).second) return;
  waiting_.emplace(std::pair(value, hash), std::move(entry));
  if (waiting_.size() <= count_) return;
  names_.erase(Name(waiting_.rbegin()->first.second));
  waiting_.erase(std::prev(waiting_.end()));
}

void SamplePool::Offer(Sides sides) {
  const uint64_t hash = Hash(sides);
  if (hash != Name(hash)) {
    for (uint8_t& side : sides) side ^= 1;
  }
  const double value = CutValue(graph_, sides);
  Add(value, Name(hash), {std::move(sides)});
}

std::vector<Sides> SamplePool::Explore(const StopCheck& stop) {
  std::vector<std::pair<double, Sides>> taken;
  std::priority_queue<double, std::vector<double>, std::greater<>> best_values;
  Cut cut(graph_, Sides(graph_.vertices()));
  // A neighbour may be better than cuts that were taken before it, but that must end somewhere.
  while (!waiting_.empty() && taken.size() < 2 * count_ && (taken.empty() || !stop())) {
    auto next = waiting_.extract(waiting_.begin());
    const auto [value, hash] = next.key();
    if (best_values.size() == count_ && value <= best_values.top()) break;
    best_values.push(value);
    if (best_values.size() > count_) best_values.pop();
    Entry& entry = next.mapped();
    if (entry.sides.empty() && graph_.vertices() > 0) {
      entry.sides = taken[entry.parent].second;
      entry.sides[entry.vertex] ^= 1;
    }
    for (Vertex v = 0; v < graph_.vertices(); ++v) {
      if (cut.sides()[v] != entry.sides[v]) cut.Flip(v);
    }
    for (Vertex v = 0; v < graph_.vertices(); ++v) {
      const double flipped = value + cut.gains()[v];
      if (Admits(flipped)) Add(flipped, hash ^ keys_[v], {{}, taken.size(), v});
    }
    taken.emplace_back(value, std::move(entry.sides));
  }
  std::ranges::stable_sort(taken, std::greater(), &std::pair<double, Sides>::first);
  std::vector<Sides> samples;
  for (size_t i = 0; i < std::min(count_, taken.size()); ++i)
    samples.push_back(std::move(taken[i].second));
  return samples;
}

}  // namespace kstep
