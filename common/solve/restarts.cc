#include "common/solve/restarts.h"

#include "common/base/status.h"
#include "common/graph/gain_queue.h"
#include "common/search/search.h"

namespace kstep {
namespace {

constexpr double kRestartPasses = 4;

class Climber {
 public:
  Climber(const Graph& graph, double tolerance, const Escape& escape, Budget& budget,
          Random& random)
      : escape_(escape),
        budget_(budget),
        random_(random),
        keys_(tolerance),
        queue_(graph.vertices()) {}

  absl::Status Climb(Cut& cut) {
    queue_.Fill(cut.graph().vertices(), [&](Vertex v) { return Key(cut, v); });
    Pacer pacer(budget_);
    while (!pacer.Spent()) {
      if (const Vertex v = queue_.Top(); cut.gains()[v] > keys_.tolerance()) {
        Flip(cut, v, pacer);
        continue;
      }
      if (!escape_ || budget_.Spent()) break;
      KSTEP_RETURN_IF_ERROR(escape_(cut, budget_, flips_));
      if (flips_.empty() || flips_.size() > budget_.steps_left()) break;
      double gain = 0;
      for (const Vertex v : flips_) gain += Flip(cut, v, pacer);
      if (gain <= keys_.tolerance()) break;
    }
    return absl::OkStatus();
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

Escape ExactEscape(const Problem& problem, int k) {
  return [&problem, k](const Cut& cut, const Budget& budget, std::vector<Vertex>& flips) {
    flips.clear();
    const absl::Status status =
        FindImprovement({&problem, cut.sides(), k}, &flips, [&] { return budget.Spent(); });
    return absl::IsCancelled(status) ? absl::OkStatus() : At("`method=lookahead`", status);
  };
}

absl::Status SearchWithRestarts(const Graph& graph, double tolerance, const Escape& escape,
                                Budget& budget, Random& random, const Listener& listener,
                                ScoredCut& best) {
  Climber climber(graph, tolerance, escape, budget, random);
  for (bool first = true; !budget.Spent() && budget.HasTimeFor(kRestartPasses); first = false) {
    ++budget.steps;
    Cut cut(graph, first ? best.sides : RandomSides(graph.vertices(), random));
    KSTEP_RETURN_IF_ERROR(climber.Climb(cut));
    if (listener.on_sample) listener.on_sample(cut.sides());
    if (const double value = CutValue(graph, cut.sides()); value > best.cut) {
      best = {cut.sides(), value};
      listener.on_better(best.sides, budget.steps);
    }
  }
  return absl::OkStatus();
}

}  // namespace kstep
