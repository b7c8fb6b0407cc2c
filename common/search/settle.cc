#include "common/search/settle.h"

#include <algorithm>

#include "common/base/status.h"
#include "common/graph/subgraph.h"
#include "common/search/planner.h"

namespace kstep::search {
namespace {

// Digits that are cut off matter no more than rounding does, if they are this small a share of the
// smallest weight.
constexpr double kNegligible = 1e-6;

class ExactState {
 public:
  ExactState(const Query& query, std::span<const Vertex> free)
      : k_(static_cast<int>(std::min<size_t>(query.k, free.size()))),
        exact_(*query.problem, free, query.sides, 4.0 * k_ * (k_ + 1)) {
    const BasicGraph<Exact>& graph = exact_.graph;
    const Sides sides = Gather(query.sides, free);
    Exact gain = 0, coupling = 0;
    bonuses_.reserve(graph.weights().size());
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      gain = std::max(gain, Abs(gains_.emplace_back(Gain(graph, sides, v))));
      for (size_t i = 0; i < graph.degree(v); ++i) {
        const Exact weight = graph.weights(v)[i];
        coupling = std::max(coupling, Abs(weight));
        bonuses_.push_back(-2 * Coupling(weight, sides[v], sides[graph.neighbors(v)[i]]));
      }
    }
    if (exact_.truncated) doubt_ = Exact{4} * k_ * (query.problem->largest_degree() + k_);
    const double rounding = std::min(query.problem->tolerance(query.k), 1e-9 * exact_.smallest);
    const Exact tolerance = exact_.ToUnits(rounding) + doubt_;
    subproblem_ = {gains_,
                   graph.offsets(),
                   graph.neighbors(),
                   bonuses_,
                   {tolerance, coupling, std::max(tolerance, k_ * (gain + k_ * coupling))},
                   k_,
                   query.exactly};
  }

  const Subproblem<Exact>& subproblem() const { return subproblem_; }
  double ToDouble(Exact value) const { return exact_.ToDouble(value); }

  // Whether what seems to tie does.
  bool Resolves() const { return doubt_ == 0 || ToDouble(doubt_) <= kNegligible * exact_.smallest; }

  // Whether the digits that were cut off leave this value good to nine places.
  bool Knows(Exact value) const { return Resolves() || doubt_ <= Abs(value) / 1'000'000'000; }

 private:
  const int k_;
  const ExactGraph exact_;
  Exact doubt_ = 0;  // How far digits that were cut off could move two sets apart.
  std::vector<Exact> gains_;
  std::vector<Exact> bonuses_;
  Subproblem<Exact> subproblem_;
};

// Whether the set of all the vertices leads each smaller set by more than the tolerance.
absl::StatusOr<bool> LeadsClearly(const Subproblem<Exact>& all, Exact best, const StopCheck& stop) {
  const Exact tied = best - all.scale.tolerance;
  for (Vertex v = 0; v < all.vertices() && all.vertices() > 1 && !all.exactly; ++v) {
    Shortlist<Exact> others;
    others.Reset(all);
    others.Remove({&v, 1});
    BestSets<Exact> rival;
    KSTEP_RETURN_IF_ERROR(
        Planner<Exact>().Solve(others.Restrict(), Goal::kOneSet, tied, stop, &rival));
    if (rival.best >= tied) return false;
  }
  return true;
}

absl::Status Unresolved() {
  return Invalid(
      "graph.weights: the label cannot be resolved, since the weights span over 30 digits; round "
      "the smallest to 0, or lower the largest");
}

}  // namespace

// Each round leaves fewer candidates, and the heaviest edges may go with the others.
absl::Status Settle(const Query& query, std::vector<Vertex> candidates, bool with_move_values,
                    const StopCheck& stop, Label* label) {
  while (true) {
    const ExactState state(query, candidates);
    const Subproblem<Exact>& subproblem = state.subproblem();
    BestSets<Exact> sets;
    KSTEP_RETURN_IF_ERROR(
        Planner<Exact>().Solve(subproblem, with_move_values ? Goal::kMoveValues : Goal::kFirstMoves,
                               kLowest<Exact>, stop, &sets));
    label->improvement = state.ToDouble(sets.best);
    label->trajectory.clear();
    label->first_moves.clear();
    for (const Vertex i : sets.set) label->trajectory.push_back(candidates[i]);
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (with_move_values) label->move_values[candidates[i]] = state.ToDouble(sets.values[i]);
      if (sets.values[i] >= sets.best - subproblem.scale.tolerance) {
        label->first_moves.push_back(candidates[i]);
      } else if (with_move_values && !state.Knows(sets.values[i])) {
        return Unresolved();
      }
    }
    if (state.Resolves()) return absl::OkStatus();
    if (label->first_moves != candidates) {
      candidates = label->first_moves;
      continue;
    }
    if (label->trajectory == candidates && state.Knows(sets.best)) {
      KSTEP_ASSIGN_OR_RETURN(const bool clear, LeadsClearly(subproblem, sets.best, stop));
      if (clear) return absl::OkStatus();
    }
    return Unresolved();
  }
}

}  // namespace kstep::search
