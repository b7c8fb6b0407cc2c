#include "common/solve/walk_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/solve/merge.h"

namespace kstep {
namespace {

constexpr double kRunPasses = 4;      // What a run costs besides its moves.
constexpr double kLayoutPasses = 10;  // What making a WalkGraph costs.
constexpr double kPassesBetweenSamples = 4;

// The lengths of runs, in spans.
constexpr double kFirstRun = 12;
constexpr double kGrowth = 3;
constexpr double kLongestRun = 1000;
// While merging gains more than the runs themselves, they grow only after this many gain nothing.
constexpr int kPatience = 3;
constexpr size_t kMergedRuns = 8;
constexpr double kLeadersOdds = 3;  // Its moves for each one of the other steering's.

bool StartsAtBest(int64_t run) { return run % 3 == 2; }

// An equality's heavy variables, such as high slack bits, flip only under a penalty far softer than
// suits the others. So this starts that soft, and is back at the steering's own halfway through.
Steering Stiffening(const Steering& steering) {
  return [&](const Walk& walk, float progress, int64_t length) {
    WalkRule rule = steering(walk, progress, length);
    const WalkGraph& walked = walk.graph();
    if (walked.loads.empty()) return rule;
    rule.stiffness *=
        std::pow(walked.typical_load / walked.largest_load, std::max(3 - 6 * progress, 0.f));
    return rule;
  };
}

}  // namespace

double MovesFor(double passes, const WalkGraph& walked) {
  return passes * (walked.graph.vertices() + 2.0 * walked.graph.edges()) / walked.move_work;
}

WalkSearch::WalkSearch(const WalkGraph& walked, Steering steering, bool merge, Random& random)
    : walked_(walked),
      drivers_{{std::move(steering)}},
      // A mix of two answers would break a permutation or an equality.
      merge_(merge && !walked.permutation && walked.loads.empty()),
      random_(random),
      walk_(walked),
      idle_runs_(merge_ ? 0 : kPatience),
      length_(std::max(kFirstRun * walked.span, MovesFor(3 * kRunPasses, walked))) {}

void WalkSearch::AddRival(Steering rival) { drivers_.push_back({std::move(rival)}); }

WalkSearch::Driver& WalkSearch::NextDriver() {
  Driver &first = drivers_.front(), &rival = drivers_.back();
  const double odds = first.best_cut == rival.best_cut  ? 1
                      : first.best_cut > rival.best_cut ? kLeadersOdds
                                                        : 1 / kLeadersOdds;
  return rival.moves * odds < first.moves ? rival : first;
}

// A run that would leave only a short one after it takes all that is left.
int64_t WalkSearch::NextLength(const Budget& budget) const {
  const double seconds = budget.Sparing(kRunPasses).seconds_left();
  const double merging = merge_ && runs_ > 0 ? kMixPasses * budget.pass_seconds : 0;
  const double in_time = std::max(seconds - merging, 0.8 * seconds) / move_seconds_;
  const double left = std::min(move_seconds_ > 0 ? in_time : INFINITY, 1.0 * budget.steps_left());
  return std::clamp<int64_t>(std::llround(left < 2 * length_ ? std::max(left, 1.0) : length_), 1,
                             budget.steps_left());
}

ScoredCut WalkSearch::Run(Walk& walk, const Steering& steering, Budget& budget,
                          const Listener& listener, const ScoredCut& best) {
  Pacer pacer(budget);
  double unsampled = 0;
  const auto pace = [&](int moves) {
    pacer.Steps(moves, static_cast<size_t>(walk.graph().move_work));
    // The answers on the way meet the constraints, as the neighbours of the best one do not.
    if (listener.on_sample && (unsampled += moves) > MovesFor(kPassesBetweenSamples, walked_)) {
      listener.on_sample(walk.Present());
      unsampled = 0;
    }
    return !pacer.Spent();
  };
  const double began = budget.clock();
  const int64_t steps_before = budget.steps;
  const auto time_moves = [&] {
    move_seconds_ = (budget.clock() - began) / std::max<int64_t>(budget.steps - steps_before, 1);
  };
  if (StartsAtBest(runs_)) {
    walk.StartAt(best.sides, random_);
  } else {
    walk.StartAtRandom(random_);
  }
  walk.Settle(pace);
  if (runs_ == 0) time_moves();
  if (!budget.Spent())
    walk.Run(runs_ % 3 == 1 ? Stiffening(steering) : steering, NextLength(budget), pace);
  time_moves();
  return ScoredCut::Of(walked_.graph, walk.Best());
}

// The walk keeps to its groups. If a flip that breaks one gains, the optimum may lie outside them.
void WalkSearch::CheckStructure(const ScoredCut& found, const Budget& budget) {
  if (walked_.groups.empty() || free_walk_ || !budget.HasTimeFor(2 * kLayoutPasses)) return;
  const Cut cut(walked_.graph, found.sides);
  const double rounding = walked_.mean_degree / walked_.scale;
  for (const auto& [first, empty, end] : walked_.groups) {
    const std::span members = std::span(walked_.vertices).subspan(first, empty - first);
    const bool filled = std::ranges::any_of(members, [&](Vertex v) { return found.sides[v]; });
    if (filled && std::ranges::any_of(members, [&](Vertex v) {
          return cut.gains()[v] > rounding && (walked_.permutation || !found.sides[v]);
        })) {
      free_walk_.emplace(free_graph_.emplace(walked_.graph, Groups()));
      return;
    }
  }
}

void WalkSearch::Search(Budget& budget, const Listener& listener, ScoredCut& best) {
  for (; !budget.Spent() && budget.HasTimeFor(kRunPasses); ++runs_) {
    const int64_t steps_before = budget.steps;
    Driver& driver = NextDriver();
    ScoredCut found = Run(free_walk_ && runs_ % 2 == 1 ? *free_walk_ : walk_, driver.steering,
                          budget, listener, best);
    const auto moves = static_cast<double>(budget.steps - steps_before);
    driver.moves += moves;
    if (!StartsAtBest(runs_)) driver.best_cut = std::max(driver.best_cut, found.cut);
    if (listener.on_sample) listener.on_sample(found.sides);
    const double before = best.cut;
    if (found.cut > before) CheckStructure(found, budget);
    if (found.cut >= before) std::swap(found, best);
    const double unmerged = best.cut;
    if (merge_ && runs_ > 0) {
      if (recent_.size() == kMergedRuns) recent_.erase(recent_.begin());
      recent_.push_back(std::move(found));
      if (moves > 2 * MovesFor(kMixPasses, walked_) && budget.HasTimeFor(kMixPasses))
        Merge(walked_.graph, recent_, budget, random_, best);
    }
    if (best.cut > before) listener.on_better(best.sides, budget.steps);
    idle_runs_ = best.cut - unmerged > unmerged - before ? 0 : idle_runs_ + 1;
    if (idle_runs_ >= kPatience && moves >= length_)
      length_ = std::max(length_, std::min(length_ * std::pow(kGrowth, 1.0 / drivers_.size()),
                                           kLongestRun * walked_.span));
  }
}

}  // namespace kstep
