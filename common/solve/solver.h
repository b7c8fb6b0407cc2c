// One solve, from its first local optimum to its samples.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "common/solve/methods.h"
#include "common/solve/parts.h"
#include "common/solve/progress.h"
#include "common/solve/reduce.h"
#include "common/solve/samples.h"

namespace kstep {

// It works on ever smaller graphs: the problem's; that of its free variables; the core that
// reduction leaves of that; and the core's parts.
class Solver {
 public:
  // The options have been checked against the problem, and both outlive the solver.
  Solver(const Problem& problem, const SolveOptions& options);

  absl::StatusOr<Solution> Run();

 private:
  Sides Whole(const Sides& free_sides) const;
  Sides Free(const Sides& sides) const;
  bool MirrorsDiffer() const;

  std::vector<Sides> Enumerate();
  Sides BestStart();
  void Polish(Sides& sides);
  absl::Status LoadPolicies();
  absl::Status Improve(Sides& best, bool reduces);
  absl::StatusOr<Sides> Search(const Sides& start, bool reduces);
  Sides ProveInWholeNumbers(const Sides& fallback);
  absl::Status SearchParts(const Reduction<double>& reduction, const std::vector<Part>& parts,
                           Sides& core_sides);
  absl::Status SearchPart(const Reduction<double>& reduction, const Part& part, uint64_t round,
                          Budget budget, Sides& core_sides, int64_t& steps);
  std::vector<Sides> Samples(Sides best);
  Solution Finish(std::vector<Sides> samples);

  const Problem& problem_;
  const SolveOptions& options_;
  SolveProgress progress_;
  std::vector<Vertex> free_;
  std::vector<uint8_t> is_fixed_;  // Empty if none is.
  Sides fixed_sides_;              // For every variable; 0 for a free one.
  Graph free_graph_;
  const Graph* graph_;  // That, or the problem's own if nothing is fixed.
  Budget budget_;
  std::optional<Searches> searches_;
  std::optional<Ending> proof_;
  int64_t steps_ = 0;
  std::mutex mutex_;
  std::optional<SamplePool> pool_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace kstep
