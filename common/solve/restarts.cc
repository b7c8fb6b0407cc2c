#include "common/solve/restarts.h"

#include <memory>

#include "common/search/search.h"
#include "common/solve/gain_queue.h"

namespace kstep {
namespace {

constexpr double kRestartPasses = 4;

class Climber {
 public:
  Climber(const Graph& graph, const Escape& escape, Budget& budget, Random& random)
      : escape_(escape), budget_(budget), random_(random), keys_(graph), queue_(graph.vertices()) {}

  void Climb(Cut& cut) {
    queue_.Fill(cut.graph().vertices(), [&](Vertex v) { return Key(cut, v); });
    Pacer pacer(budget_);
    while (!pacer.Spent()) {
      if (const Vertex v = queue_.Top(); cut.gains()[v] > keys_.grain()) {
        Flip(cut, v, pacer);
        continue;
      }
      if (!escape_ || budget_.Spent()) return;
      escape_(cut, budget_, flips_);
      if (flips_.empty() || flips_.size() > budget_.steps_left()) return;
      double gain = 0;
      for (const Vertex v : flips_) gain += Flip(cut, v, pacer);
      if (gain <= keys_.grain()) return;
    }
  }

 private:
  int64_t Key(const Cut& cut, Vertex v) { return keys_.Key(cut.gains()[v], random_); }

  double Flip(Cut& cut, Vertex v, Pacer& pacer) {
    cut.Flip(v);
    queue_.Set(v, Key(cut, v));
    for (const Vertex u : cut.graph().neighbors(v)) queue_.Set(u, Key(cut, u));
    pacer.Step(cut.graph().degree(v));
    return -cut.gains()[v];
  }

  const Escape& escape_;
  Budget& budget_;
  Random& random_;
  GainKeys keys_;
  GainQueue queue_;
  std::vector<Vertex> flips_;
};

}  // namespace

Escape ExactEscape(int k) {
  return [k, searcher = std::make_shared<Searcher>()](const Cut& cut, const Budget& budget,
                                                      std::vector<Vertex>& flips) {
    if (!searcher->FindImprovement(cut, k, &flips, [&] { return budget.Spent(); }).ok()) {
      flips.clear();
    }
  };
}

void SearchWithRestarts(const Graph& graph, const Escape& escape, Budget& budget, Random& random,
                        const OnBetter& on_better, Answer& best) {
  Climber climber(graph, escape, budget, random);
  for (bool first = true; !budget.Spent() && budget.HasTimeFor(kRestartPasses); first = false) {
    ++budget.steps;
    Cut cut(graph, first ? best.sides : RandomSides(graph.vertices(), random));
    climber.Climb(cut);
    if (const double value = CutValue(graph, cut.sides()); value > best.cut) {
      best = {cut.sides(), value};
      on_better(best);
    }
  }
}

}  // namespace kstep
