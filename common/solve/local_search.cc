#include "common/solve/local_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/solve/annealing.h"
#include "common/solve/auto.h"
#include "common/solve/rounds.h"
#include "common/solve/softened.h"
#include "common/solve/walk_search.h"
#include "common/walk/policy.h"
#include "common/walk/tabu.h"

namespace kstep {
namespace {

// What things cost, in passes over the graph.
constexpr double kSweepGraphPasses = 6;
constexpr double kSweepGraphVertexPasses = 80;  // It adds this, over the mean degree.
constexpr double kWalkGraphPasses = 12;
constexpr double kSweepPasses = 1;

// Whether the linear terms all pull one way, and hard, as the penalties of constraints make them
// do.
bool KeepsMostOff(const Graph& graph) {
  constexpr double kOfTheWeights = 0.2;
  const double pull = -std::accumulate(graph.linear().begin(), graph.linear().end(), 0.0);
  if (pull <= 0) return false;
  double weights = 0;
  for (const double weight : graph.weights()) weights += std::abs(weight);
  return pull > kOfTheWeights * weights;
}

// Low and even degrees, and many short cycles.
bool IsLattice(const SweepGraph& swept) {
  return swept.mean_sparseness > 0.7 && swept.unevenness < 0.25 && swept.short_cycle_share > 0.15;
}

// Runs a search that takes `parts` steps of its own for each one of the budget and the listener.
template <typename Search>
void InFinerSteps(Search& search, int64_t parts, Budget& budget, Listener listener,
                  ScoredCut& best) {
  Budget own = budget;
  own.steps = 0;
  own.max_steps = std::min(budget.steps_left(), kNoStepLimit / parts) * parts;
  listener.on_better = [&, tell = listener.on_better](const Sides& sides, int64_t taken) {
    tell(sides, budget.steps + taken / parts);
  };
  search.Search(own, listener, best);
  budget.steps += own.steps / parts + (own.steps % parts > 0);
}

}  // namespace

LocalSearch::LocalSearch(const Graph& graph, Method method, const SolverPolicies& policies,
                         bool merge)
    : graph_(graph), method_(method), policies_(policies), merge_(merge), eased_(graph) {}

int64_t LocalSearch::Search(Budget& budget, Random& random, const Listener& listener,
                            ScoredCut& best) {
  // Penalties come with linear terms, and the walk never meets a permutation's or an equality's.
  const bool walks = method_ != Method::kSweep && method_ != Method::kAnneal;
  const bool spared = eased_.graph().linear().empty() ||
                      (walks && (eased_.groups().permutation || eased_.has_equality()));
  const std::optional<PenaltySplit> split = spared ? std::nullopt : PenaltySplit::Find(graph_);
  if (!split) return SearchUnsoftened(budget, random, listener, best);
  int64_t walked = 0;
  const auto search = [&](const Graph& graph, Budget& slice, const Listener& hearer,
                          ScoredCut& cut) {
    std::optional<LocalSearch> softened;
    if (&graph != &graph_) softened.emplace(graph, method_, policies_, merge_).threads_ = threads_;
    walked += (softened ? *softened : *this).SearchUnsoftened(slice, random, hearer, cut);
  };
  SearchSoftened(graph_, *split, search, budget, listener, best);
  return walked;
}

int64_t LocalSearch::SearchUnsoftened(Budget& budget, Random& random, const Listener& listener,
                                      ScoredCut& best) {
  if (&eased_.graph() == &graph_) return SearchEased(budget, random, listener, best);
  Listener outside = listener;
  outside.on_better = [&](const Sides& sides, int64_t steps) {
    listener.on_better(eased_.Leave(sides), steps);
  };
  if (listener.on_sample)
    outside.on_sample = [&](const Sides& sides) { listener.on_sample(eased_.Leave(sides)); };
  ScoredCut inside = ScoredCut::Of(eased_.graph(), eased_.Enter(best.sides));
  const int64_t walked = SearchEased(budget, random, outside, inside);
  ScoredCut found = ScoredCut::Of(graph_, eased_.Leave(std::move(inside.sides)));
  if (found.cut > best.cut) best = std::move(found);
  return walked;
}

bool LocalSearch::PrepareSweep(const Budget& budget) {
  const std::lock_guard lock(mutex_);
  const double degree = 1 + 2.0 * graph_.edges() / (graph_.vertices() + 1);
  if (!swept_ && budget.HasTimeFor(kSweepGraphPasses + kSweepGraphVertexPasses / degree))
    swept_.emplace(eased_.graph());
  return swept_.has_value();
}

bool LocalSearch::PrepareWalk(const Budget& budget) {
  const std::lock_guard lock(mutex_);
  if (!walked_ && budget.HasTimeFor(kWalkGraphPasses))
    walked_.emplace(eased_.graph(), eased_.groups());
  return walked_.has_value();
}

std::unique_ptr<Rule> LocalSearch::MakeRule() const {
  if (method_ == Method::kAnneal) return std::make_unique<Annealing>(swept_.value());
  return std::make_unique<SweepPolicy>(
      swept_.value(), IsLattice(swept_.value()) ? policies_.lattice_sweep : policies_.sweep);
}

bool LocalSearch::WalkIsFavourite() const {
  return eased_.has_equality() || !eased_.groups().members.empty() || KeepsMostOff(eased_.graph());
}

bool LocalSearch::ShareSweeps(int threads) {
  const bool sweeps = method_ == Method::kSweep || method_ == Method::kAnneal ||
                      (method_ == Method::kAuto && !WalkIsFavourite());
  const bool shares = sweeps && ChooseKernel(eased_.graph()) == Kernel::kHuge;
  if (shares) threads_ = threads;
  return shares;
}

int64_t LocalSearch::SearchEased(Budget& budget, Random& random, const Listener& listener,
                                 ScoredCut& best) {
  std::optional<Rounds> rounds;
  Contestant sweep = {std::bind_front(&LocalSearch::PrepareSweep, this),
                      [&](Budget& slice, const Listener& hearer, ScoredCut& cut) {
                        if (!rounds)
                          rounds.emplace(swept_.value(), MakeRule(), merge_, threads_, random);
                        // A step is worth as much on a matrix as with 32 replicas.
                        const int sweeps = swept_.value().kernel == Kernel::kDense ? kReplicas : 1;
                        InFinerSteps(*rounds, sweeps, slice, hearer, cut);
                      }};
  if (method_ == Method::kSweep || method_ == Method::kAnneal) {
    if (sweep.prepare(budget)) sweep.search(budget, listener, best);
    return 0;
  }
  const Steering steering = method_ == Method::kTabu ? TabuRule : WalkPolicy(policies_.walk);
  if (method_ != Method::kAuto) {
    if (PrepareWalk(budget))
      WalkSearch(walked_.value(), steering, merge_, random).Search(budget, listener, best);
    return 0;
  }
  std::optional<WalkSearch> search;
  Contestant walk = {
      std::bind_front(&LocalSearch::PrepareWalk, this),
      [&](Budget& slice, const Listener& hearer, ScoredCut& cut) {
        // Tabu search covers for the policy on problems unlike those it was trained on.
        if (!search) search.emplace(walked_.value(), steering, merge_, random).AddRival(TabuRule);
        const int64_t moves = std::llround(std::ceil(MovesFor(kSweepPasses, walked_.value())));
        InFinerSteps(*search, moves, slice, hearer, cut);
      }};
  if (WalkIsFavourite()) {
    const bool open = !eased_.has_equality() && eased_.groups().members.empty();
    Race(walk, sweep, open, budget, listener, best);
  } else {
    Race(sweep, walk, /*open=*/false, budget, listener, best);
  }
  return walk.steps;
}

}  // namespace kstep
