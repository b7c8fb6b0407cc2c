#include "common/search/planner.h"

#include <algorithm>
#include <type_traits>

#include "common/base/status.h"
#include "common/search/hubs.h"

namespace kstep::search {
namespace {

// The dense kernel's work that costs as much as making a shortlist, and as branch and bound.
double ShortlistWork(const auto& problem) {
  // The edges count against the dense kernel, which writes them all into its table.
  const double entries = problem.offsets.back();
  return std::max(0.0, 2500 + 70.0 * problem.vertices() - 2 * entries);
}

double BranchingWork(const auto& problem, Vertex vertices, Goal goal) {
  constexpr double kLongestUnstoppable = 2e7;
  const double each = (goal == Goal::kMoveValues ? 800.0 : 130.0) * problem.k * problem.k;
  return std::min(each * vertices, kLongestUnstoppable);
}

}  // namespace

template <typename Value>
bool Planner<Value>::IsSmall(const Subproblem<Value>& problem, Vertex vertices, double work) {
  if (problem.k == 1 || vertices == 1) return true;
  if constexpr (std::is_same_v<Value, DenseKernel::Value>) {
    return DenseKernel::Work(problem, vertices) <= work;
  }
  return false;
}

template <typename Value>
void Planner<Value>::Enumerate(const Subproblem<Value>& problem, BestSets<Value>* answer) {
  if constexpr (std::is_same_v<Value, DenseKernel::Value>) {
    if (problem.k > 1) return dense_.Solve(problem, answer);
  }
  const auto best = std::ranges::max_element(problem.gains);
  answer->best = *best;
  answer->set.assign(1, best - problem.gains.begin());
  answer->values.assign(problem.gains.begin(), problem.gains.end());
}

template <typename Value>
absl::Status Planner<Value>::Solve(const Subproblem<Value>& problem, Goal goal, Value least,
                                   const StopCheck& stop, BestSets<Value>* answer) {
  const Vertex n = problem.vertices();
  const bool keeps_all = goal == Goal::kMoveValues;
  if (IsSmall(problem, n, keeps_all ? BranchingWork(problem, n, goal) : ShortlistWork(problem))) {
    Enumerate(problem, answer);
    return absl::OkStatus();
  }
  const Greedy<Value> greedy = shortlist_.Reset(problem);
  least = std::max(least, greedy.value);
  if (!keeps_all) shortlist_.Narrow(least - problem.scale.tolerance);
  answer->best = kLowest<Value>;
  if (shortlist_.vertices().size() < (problem.exactly ? problem.k : 1)) return absl::OkStatus();
  const std::vector<Vertex> spare = shortlist_.RemoveSpare();
  KSTEP_RETURN_IF_ERROR(SolveListed(problem, goal, least, greedy.least_gain, stop));

  const std::span<const Vertex> vertices = shortlist_.vertices();
  answer->best = listed_.best;
  answer->set.clear();
  for (const Vertex v : listed_.set) answer->set.push_back(vertices[v]);
  std::ranges::sort(answer->set);
  if (goal == Goal::kOneSet || listed_.set.empty()) return absl::OkStatus();
  answer->values.assign(n, kLowest<Value>);
  for (size_t i = 0; i < vertices.size(); ++i) answer->values[vertices[i]] = listed_.values[i];
  for (const Vertex v : spare) answer->values[v] = answer->values[spare[0]];
  return absl::OkStatus();
}

template <typename Value>
absl::Status Planner<Value>::SolveListed(const Subproblem<Value>& whole, Goal goal, Value least,
                                         Value usual_gain, const StopCheck& stop) {
  const Vertex n = shortlist_.vertices().size();
  if (IsSmall(whole, n, BranchingWork(whole, n, goal))) {
    Enumerate(shortlist_.Restrict(), &listed_);
    return absl::OkStatus();
  }
  if (size_t{n} * whole.k > kMaxTableSize) {
    return Invalid("k: ", whole.k, " times ", n, " vertices is past the limit of ", kMaxTableSize);
  }
  shortlist_.Sort();
  if (stop && stop()) return Stopped();
  const Subproblem<Value> problem = shortlist_.Restrict();
  if (splits_hubs_) {
    const std::vector<Vertex> hubs = FindHubs(problem.offsets);
    if (!hubs.empty()) return SolveAroundHubs(problem, hubs, goal, least, stop, &listed_);
  }
  if (branching_.Solve(problem, goal, least, usual_gain, stop, &listed_)) return absl::OkStatus();
  return Stopped();
}

template class Planner<int64_t>;
template class Planner<Exact>;

}  // namespace kstep::search
