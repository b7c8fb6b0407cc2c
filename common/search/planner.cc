#include "common/search/planner.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/search/hubs.h"

namespace kstep::search {
namespace {

// The dense kernel's work that costs as much as making a shortlist, and as branch and bound.
double ShortlistWork(const Problem& problem) {
  // The edges count against the dense kernel, which writes them all into its table.
  const double entries = problem.offsets.back() - problem.offsets.front();
  return std::max(0.0, 2500 + 70.0 * problem.vertices() - 2 * entries);
}

double BranchingWork(const Problem& problem, Vertex vertices, Goal goal) {
  constexpr double kLongestUnstoppable = 2e7;
  const double each = (goal == Goal::kMoveValues ? 800.0 : 130.0) * problem.k * problem.k;
  return std::min(each * vertices, kLongestUnstoppable);
}

}  // namespace

absl::Status Planner::Solve(const Problem& problem, Goal goal, Value least, const StopCheck& stop,
                            Answer* answer) {
  const Vertex n = problem.vertices();
  const bool keeps_all = goal == Goal::kMoveValues;
  if (DenseKernel::Work(problem, n) <=
      (keeps_all ? BranchingWork(problem, n, goal) : ShortlistWork(problem))) {
    dense_.Solve(problem, answer);
    return absl::OkStatus();
  }
  const Greedy greedy = shortlist_.Reset(problem);
  least = std::max(least, greedy.value);
  if (!keeps_all) shortlist_.Narrow(least - problem.scale.tolerance);
  answer->best = kLowest;
  if (shortlist_.vertices().size() < (problem.exactly ? problem.k : 1)) return absl::OkStatus();
  KSTEP_RETURN_IF_ERROR(SolveListed(problem, goal, least, greedy.least_gain, stop));

  const std::span<const Vertex> vertices = shortlist_.vertices();
  answer->best = listed_.best;
  answer->set.clear();
  for (const Vertex v : listed_.set) answer->set.push_back(vertices[v]);
  std::ranges::sort(answer->set);
  if (goal == Goal::kOneSet || listed_.set.empty()) return absl::OkStatus();
  answer->values.assign(n, kLowest);
  for (size_t i = 0; i < vertices.size(); ++i) answer->values[vertices[i]] = listed_.values[i];
  return absl::OkStatus();
}

absl::Status Planner::SolveListed(const Problem& whole, Goal goal, Value least, Value usual_gain,
                                  const StopCheck& stop) {
  const Vertex n = shortlist_.vertices().size();
  if (DenseKernel::Work(whole, n) <= BranchingWork(whole, n, goal)) {
    dense_.Solve(shortlist_.Restrict(), &listed_);
    return absl::OkStatus();
  }
  if (size_t{n} * whole.k > BranchAndBound::kMaxTableSize) {
    return Invalid("k: ", whole.k, " times ", n, " vertices is past the limit of ",
                   BranchAndBound::kMaxTableSize);
  }
  shortlist_.Sort();
  const Problem problem = shortlist_.Restrict();
  if (splits_hubs_) {
    const std::vector<Vertex> hubs = FindHubs(problem);
    if (!hubs.empty()) return SolveAroundHubs(problem, hubs, goal, least, stop, &listed_);
  }
  if (branching_.Solve(problem, goal, least, usual_gain, stop, &listed_)) return absl::OkStatus();
  return Stopped();
}

}  // namespace kstep::search
