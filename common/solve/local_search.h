// Auto, the sweep, annealing, the walk and tabu search on one graph. All work on its eased form.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/solve/scored_cut.h"
#include "common/solve/solve.h"
#include "common/solve/sweep_policy.h"
#include "common/walk/eased.h"
#include "common/walk/walk_graph.h"

namespace kstep {

struct SolverPolicies {
  std::vector<float> sweep;
  std::vector<float> lattice_sweep;
  std::vector<float> walk;
};

// What the threads share: the layouts, each made when it is first needed.
class LocalSearch {
 public:
  // The graph and the policies must outlive it.
  LocalSearch(const Graph& graph, Method method, const SolverPolicies& policies, bool merge);

  // Has that many threads share each sweep, if the graph is so large that this beats a search for
  // each. Returns whether it is.
  bool ShareSweeps(int threads);

  // Improves `best` until the budget is spent. Returns how many steps kAuto gave the walk.
  // Several threads may call it at once.
  int64_t Search(Budget& budget, Random& random, const Listener& listener, ScoredCut& best);

 private:
  int64_t SearchUnsoftened(Budget& budget, Random& random, const Listener& listener,
                           ScoredCut& best);
  int64_t SearchEased(Budget& budget, Random& random, const Listener& listener, ScoredCut& best);
  std::unique_ptr<Rule> MakeRule() const;
  bool WalkIsFavourite() const;
  // Each makes its layout if there is time, and says whether it is there.
  bool PrepareSweep(const Budget& budget);
  bool PrepareWalk(const Budget& budget);

  const Graph& graph_;
  const Method method_;
  const SolverPolicies& policies_;
  const bool merge_;
  const EasedGraph eased_;
  int threads_ = 1;
  std::mutex mutex_;  // Guards the making of the layouts, which never change after it.
  std::optional<SweepGraph> swept_;
  std::optional<WalkGraph> walked_;
};

}  // namespace kstep
