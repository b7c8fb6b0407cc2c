#include "common/solve/tabu.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/graph/gain_queue.h"

namespace kstep {
namespace {

constexpr double kStartPasses = 4;
// These are in proportion to the number of vertices.
constexpr double kPatience = 40;  // Steps with no better cut, after which a walk ends.
constexpr double kLeastShake = 0.05;
constexpr double kMostShake = 0.4;
constexpr double kLeastTenure = 0.04;
constexpr double kMostTenure = 0.35;
constexpr double kSpell = 1;  // Steps with one tenure.

class Walk {
 public:
  Walk(const Graph& graph, Sides sides, const GainKeys& keys, size_t longest_tenure, Random& random)
      : cut_(graph, std::move(sides)),
        keys_(keys),
        random_(random),
        queues_{GainQueue(graph.vertices()), GainQueue(graph.vertices())},
        tabu_(graph.vertices()),
        releases_(longest_tenure + 1) {
    queues_[false].Fill(graph.vertices(), [&](Vertex v) { return Key(v); });
  }

  // The flipped vertex is tabu for between 1 and `tenure` steps.
  void Step(size_t tenure, Pacer& pacer) {
    const Vertex v = Choose();
    below_best_ -= cut_.gains()[v];
    cut_.Flip(v);
    since_best_.push_back(v);
    if (below_best_ < -keys_.tolerance()) {
      below_best_ = 0;
      since_best_.clear();
    }
    for (const Vertex u : cut_.graph().neighbors(v)) queues_[tabu_[u]].Set(u, Key(u));
    if (!tabu_[v]) {
      const size_t release = now_ + 1 + random_.Below(tenure);
      releases_[release - (release >= releases_.size()) * releases_.size()].push_back(v);
    }
    Move(v, true);
    for (const Vertex u : releases_[now_]) Move(u, false);
    releases_[now_].clear();
    if (++now_ == releases_.size()) now_ = 0;
    pacer.Step(cut_.graph().degree(v));
  }

  size_t steps_since_best() const { return since_best_.size(); }

  Sides Best() const {
    Sides sides = cut_.sides();
    for (const Vertex v : since_best_) sides[v] ^= 1;
    return sides;
  }

 private:
  int64_t Key(Vertex v) { return keys_.Key(cut_.gains()[v], random_); }

  Vertex Choose() const {
    if (queues_[true].top_key() > queues_[false].top_key()) {
      const Vertex v = queues_[true].Top();
      if (cut_.gains()[v] > below_best_ + keys_.tolerance() ||
          queues_[false].top_key() == GainQueue::kAbsent) {
        return v;
      }
    }
    return queues_[false].Top();
  }

  void Move(Vertex v, bool tabu) {
    queues_[!tabu].Set(v, GainQueue::kAbsent);
    queues_[tabu].Set(v, Key(v));
    tabu_[v] = tabu;
  }

  Cut cut_;
  const GainKeys& keys_;
  Random& random_;
  GainQueue queues_[2];  // Of the free vertices, and of the tabu ones.
  std::vector<uint8_t> tabu_;
  std::vector<std::vector<Vertex>> releases_;  // A ring of the steps to come.
  size_t now_ = 0;
  std::vector<Vertex> since_best_;
  double below_best_ = 0;
};

double Between(double low, double high, Random& random) {
  return low * std::pow(high / low, random.Uniform());
}

}  // namespace

void TabuSearch(const Graph& graph, double tolerance, Budget& budget, Random& random,
                const Listener& listener, ScoredCut& best) {
  const Vertex n = graph.vertices();
  const GainKeys keys(tolerance);
  const auto patience = static_cast<size_t>(kPatience * n + 1000);
  const auto tenure = [n](double share) { return static_cast<size_t>(10 + share * n); };
  for (bool first = true; !budget.Spent() && budget.HasTimeFor(kStartPasses); first = false) {
    Sides sides = best.sides;
    const double shake = first ? 0 : Between(kLeastShake, kMostShake, random);
    for (uint8_t& side : sides) side ^= random.Uniform() < shake;
    Walk walk(graph, std::move(sides), keys, tenure(kMostTenure) + 1, random);
    Pacer pacer(budget);
    while (!pacer.Spent() && walk.steps_since_best() < patience) {
      // Long tenures leave a valley and short ones find its floor, so spells of each take turns.
      const size_t spell_tenure = tenure(Between(kLeastTenure, kMostTenure, random));
      for (size_t i = 0; i < kSpell * n + 200 && !pacer.Spent(); ++i)
        walk.Step(spell_tenure, pacer);
      ScoredCut found = ScoredCut::Of(graph, walk.Best());
      if (found.cut < best.cut) continue;
      std::swap(best, found);
      if (best.cut > found.cut) listener.on_better(best.sides, budget.steps);
    }
    if (listener.on_sample) listener.on_sample(walk.Best());
  }
}

}  // namespace kstep
