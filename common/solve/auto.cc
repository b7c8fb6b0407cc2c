#include "common/solve/auto.h"

#include <algorithm>
#include <numeric>

#include "common/base/status.h"
#include "common/solve/enumerate.h"
#include "common/solve/solver.h"

namespace kstep {
namespace {

// A penalty on how many variables are 1 couples every pair alike. No single flip is then allowed at
// any temperature that could resolve the other terms, so sweeps end at a nearly random answer. Tabu
// search has to move, and its next flip restores the count.
bool HasFixedCount(const Problem& problem) {
  constexpr double kNearlyAll = 0.9;
  const std::span<const double> weights = problem.graph().weights();
  const double n = problem.variables();
  if (weights.size() < kNearlyAll * n * (n - 1)) return false;
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size();
  return mean >= kNearlyAll * problem.typical();
}

}  // namespace

absl::StatusOr<Solution> SolveWithChosenMethod(const Problem& problem, SolveOptions options) {
  const int64_t free =
      options.fixed.empty() ? problem.variables() : std::ranges::count(options.fixed, kFree);
  const bool asks_for_sweeps = options.model != nullptr || !options.reduce || !options.merge;
  if (asks_for_sweeps || free <= kMostEnumerated || !HasFixedCount(problem)) {
    options.method = Method::kSweep;
    return Solver(problem, options).Run();
  }
  options.method = Method::kTabu;
  if (options.steps) options.steps = std::min(*options.steps, kNoStepLimit / free) * free;
  KSTEP_ASSIGN_OR_RETURN(Solution solution, Solver(problem, options).Run());
  solution.steps /= free;
  for (TracePoint& point : solution.trace) point.steps /= free;
  return solution;
}

}  // namespace kstep
