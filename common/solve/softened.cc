#include "common/solve/softened.h"

#include <algorithm>

namespace kstep {
namespace {

// Searches begin with this share of the budget, and grow while their penalty holds.
constexpr double kFirstShare = 0.04;
constexpr double kGrowth = 2.5;
constexpr double kFirstSeconds = 1;  // What counts as the budget, if it has no limit.
// What a search costs at the least, in passes over the graph.
constexpr double kSearchPasses = 60;
constexpr double kMargin = 1.25;
constexpr double kSoftest = 0.25;  // As a share of the objective's largest term.

}  // namespace

void SearchSoftened(const Graph& graph, const PenaltySplit& split, const GraphSearch& search,
                    Budget& budget, const Listener& listener, ScoredCut& best) {
  const double seconds = budget.limited() ? budget.seconds_left() : kFirstSeconds;
  const auto steps = static_cast<double>(budget.steps_left());
  double share = std::max(kFirstShare, kSearchPasses * budget.pass_seconds / seconds);
  const auto search_for_share = [&](const Graph& searched, const Listener& hearer, ScoredCut& cut) {
    // A search that would leave less than twice its own share takes that too.
    const bool last = 3 * share * seconds > budget.seconds_left() ||
                      3 * share * steps > 1.0 * budget.steps_left();
    Budget slice = last && budget.limited()
                       ? budget
                       : budget.Slice(share * seconds, std::max(share * steps, 1.0));
    search(searched, slice, hearer, cut);
    const bool went_on = slice.steps > budget.steps;
    budget.steps = slice.steps;
    return went_on || !last;
  };
  Listener judge = listener;
  judge.on_better = [&](const Sides& sides, int64_t taken) {
    ScoredCut found = ScoredCut::Of(graph, sides);
    if (found.cut <= best.cut) return;
    best = std::move(found);
    listener.on_better(best.sides, taken);
  };
  bool goes_on = search_for_share(graph, listener, best);
  double penalty =
      std::max(kMargin * split.LeastThatHolds(best.sides), kSoftest * split.largest_rest());
  while (goes_on && !budget.Spent()) {
    if (2 * penalty > split.penalty() || !budget.HasTimeFor(kSearchPasses))
      return search(graph, budget, listener, best);
    const Graph soft = split.With(penalty);
    ScoredCut found = ScoredCut::Of(soft, best.sides);
    goes_on = search_for_share(soft, judge, found);
    judge.on_better(found.sides, budget.steps);
    if (split.Violations(found.sides) > split.Violations(best.sides)) {
      penalty *= 2;
    } else {
      share *= kGrowth;
    }
  }
}

}  // namespace kstep
