// The search that annealing and the sweep policy share. They differ in their rule alone.
#pragma once

#include <memory>

#include "common/solve/reheats.h"
#include "common/solve/round_lengths.h"
#include "common/solve/rule.h"
#include "common/solve/scored_cut.h"

namespace kstep {

// Runs the rule again and again. A round is a run from random sides. With `merge`, its replicas are
// selected as it goes and merged after it, and the round ends with reheats of its best cut.
class Rounds {
 public:
  // The graph and the generator must outlive it. `threads` share each sweep, if the kernel can.
  Rounds(const SweepGraph& swept, std::unique_ptr<Rule> rule, bool merge, int threads,
         Random& random);

  // Improves `best` until the budget is spent. A later call goes on with what this one has learned.
  void Search(Budget& budget, const Listener& listener, ScoredCut& best);

 private:
  // The arguments of a call of Search.
  struct Call {
    Budget& budget;
    const Listener& listener;
    ScoredCut& best;

    void Offer(const ScoredCut& found) const;
  };

  // Whether every run is to be merged, and how many runs of one replica stand for one of many.
  bool Mixes() const;
  int Turns() const;
  bool CanRun(const Budget& budget) const;
  double SweepsInTime(const Budget& budget) const;
  void Probe(const Call& call, double left);
  void Round(const Call& call, double sweeps);
  void Reheat(const Call& call, double sweeps, ScoredCut& found);
  // Merges the run's replicas into `found`, and returns them.
  Population Run(const Call& call, double sweeps, const RunPlan& plan, ScoredCut& found);
  Population RunOnce(Budget& budget, double sweeps, int turns_left, RunPlan plan);

  const SweepGraph& swept_;
  const std::unique_ptr<Rule> rule_;
  const bool merge_;
  const int threads_;
  Random& random_;
  RoundLengths lengths_;
  ReheatDepth depth_;
  // A probe is a run that finds out whether merging gains more than selection does.
  int rounds_to_probe_;  // Negative if there will be none.
  bool merges_well_ = false;
  // As last measured.
  double sweep_seconds_ = 0;
  double merge_seconds_ = 0;
};

}  // namespace kstep
