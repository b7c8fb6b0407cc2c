// The search that the walk and tabu search share. They differ in their steering alone.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "common/solve/budget.h"
#include "common/solve/scored_cut.h"
#include "common/walk/walk.h"

namespace kstep {

// Makes runs of growing length, from random starts and from the best answer. A step is a move.
class WalkSearch {
 public:
  // The layout and the generator must outlive it. With `merge`, the latest runs' answers are merged
  // into the best one.
  WalkSearch(const WalkGraph& walked, Steering steering, bool merge, Random& random);

  // From now on, that steering makes some of the runs: most of them, if its answers are the better.
  void AddRival(Steering rival);

  // Improves `best` until the budget is spent. A later call goes on from there.
  void Search(Budget& budget, const Listener& listener, ScoredCut& best);

 private:
  struct Driver {
    Steering steering;
    double moves = 0;
    double best_cut = -std::numeric_limits<double>::infinity();  // From a random start.
  };

  Driver& NextDriver();
  int64_t NextLength(const Budget& budget) const;
  ScoredCut Run(Walk& walk, const Steering& steering, Budget& budget, const Listener& listener,
                const ScoredCut& best);
  void CheckStructure(const ScoredCut& found, const Budget& budget);

  const WalkGraph& walked_;
  std::vector<Driver> drivers_;
  const bool merge_;
  Random& random_;
  Walk walk_;
  // For a problem whose penalties prove too weak to hold: a walk that may break them.
  std::optional<WalkGraph> free_graph_;
  std::optional<Walk> free_walk_;
  std::vector<ScoredCut> recent_;  // The answers of the last few runs.
  int64_t runs_ = 0;
  int idle_runs_ = 0;
  double length_;
  double move_seconds_ = 0;  // As last measured.
};

// How many moves cost about as much as that many plain passes over the graph.
double MovesFor(double passes, const WalkGraph& walked);

}  // namespace kstep
