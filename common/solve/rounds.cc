#include "common/solve/rounds.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "common/solve/merge.h"

namespace kstep {
namespace {

// Merging needs regions that differ independently. A graph is likely to have them if its degrees
// are low, or if a few of each vertex's edges outweigh the rest. Any other is probed only after a
// while.
constexpr double kLeastSparseness = 0.55;
constexpr double kMostEvenness = 0.4;
constexpr int kRoundsBeforeALateProbe = 4;
// The dense kernel has one replica, so it makes this many runs in turn when they are to be merged.
constexpr int kTurns = 8;
// A run earns one mix for this much work, in passes over the graph.
constexpr double kPassesForASparseMix = 40;
constexpr double kPassesForAMix = 200;
// On lattices and the like, merging gains at least this share of what a run's best replica leads
// its median by. Independent replicas, merged into the best cut, then do better than selected ones.
constexpr double kMergesWell = 0.3;

// In sweeps.
constexpr double kShortestRun = 80;
constexpr double kLongestProbe = 400;

struct Reheating {
  double share;  // Of a round's sweeps, if no reheat gains. Each that does earns another.
  int most;
  double first_progress;
  double share_to_move;
};

bool IsSparse(const SweepGraph& swept) {
  // With equal weights, this would be the degree.
  const double weighty = 4 / (swept.mean_sparseness * swept.mean_sparseness);
  return swept.mean_sparseness > kLeastSparseness ||
         weighty * swept.graph.vertices() < kMostEvenness * 2 * swept.graph.edges();
}

// These were tuned on generated graphs.
Reheating ReheatingFor(const SweepGraph& swept) {
  if (IsSparse(swept)) return {0.5, 6, 0.35, 0.15};
  if (swept.replicas() == 1) return {0.7, 10, 0.45, 0.08};
  return {0.45, 4, 0.6, 0.025};
}

// About what a sweep costs, in passes over the graph.
double SweepPasses(const SweepGraph& swept) {
  if (swept.kernel == Kernel::kDense) return 0.01;
  if (swept.kernel == Kernel::kUnit) return std::min(0.1 + swept.mean_sparseness / 2, 0.5);
  return 0.6;
}

// What a run costs besides its sweeps: its start, its quench, and counting its cuts.
double RunPasses(const SweepGraph& swept) {
  return (swept.replicas() == 1 ? 2 : 9) + 3 * SweepPasses(swept);
}

// Any replica is better.
ScoredCut NoCut(const SweepGraph& swept) {
  return {Sides(swept.vertices.size()), -std::numeric_limits<double>::infinity()};
}

}  // namespace

Rounds::Rounds(const SweepGraph& swept, std::unique_ptr<Rule> rule, bool merge, int threads,
               Random& random)
    : swept_(swept),
      rule_(std::move(rule)),
      merge_(merge),
      threads_(threads),
      random_(random),
      lengths_(swept),
      depth_(ReheatingFor(swept).first_progress, ReheatingFor(swept).share_to_move),
      rounds_to_probe_(!merge || swept.kernel == Kernel::kHuge ? -1
                       : IsSparse(swept)                       ? 0
                                                               : kRoundsBeforeALateProbe) {}

void Rounds::Search(Budget& budget, const Listener& listener, ScoredCut& best) {
  if (sweep_seconds_ == 0) {
    sweep_seconds_ = SweepPasses(swept_) * budget.pass_seconds;
    merge_seconds_ = Mixes() ? 3 * kMixPasses * budget.pass_seconds : 0;
  }
  const Call call = {budget, listener, best};
  while (CanRun(budget)) {
    const double left = std::min<double>(SweepsInTime(budget), budget.steps_left()) / Turns();
    if (rounds_to_probe_ == 0) {
      Probe(call, left);
    } else {
      Round(call, lengths_.Next(left));
      rounds_to_probe_ -= rounds_to_probe_ > 0;
    }
  }
}

// Taking equal cuts too lets the answer drift along a plateau.
void Rounds::Call::Offer(const ScoredCut& found) const {
  const bool better = found.cut > best.cut;
  if (found.cut >= best.cut) best = found;
  if (better) listener.on_better(best.sides, budget.steps);
}

bool Rounds::Mixes() const {
  return merge_ && swept_.kernel != Kernel::kHuge &&
         (IsSparse(swept_) || merges_well_ || rounds_to_probe_ == 0);
}

int Rounds::Turns() const { return swept_.replicas() == 1 && Mixes() ? kTurns : 1; }

bool Rounds::CanRun(const Budget& budget) const {
  return !budget.Spent() && budget.HasTimeFor(RunPasses(swept_));
}

// At least 1.
double Rounds::SweepsInTime(const Budget& budget) const {
  const double left = budget.Sparing(RunPasses(swept_)).seconds_left();
  return std::max(1.0, std::max(left - merge_seconds_, 0.7 * left) / sweep_seconds_);
}

void Rounds::Probe(const Call& call, double left) {
  const double sweeps = std::clamp(swept_.vertices.size() / 10.0, kShortestRun, kLongestProbe);
  // It takes all of a budget that would leave too little for a longer run.
  const bool hurried = left < 2 * sweeps;
  ScoredCut found = NoCut(swept_);
  const Population population = Run(call, hurried ? left : sweeps, {}, found);
  const std::vector<int> ranking = population.Ranking();
  const double top = population.cuts[ranking[0]],
               median = population.cuts[ranking[population.size / 2]];
  merges_well_ = found.cut - top > kMergesWell * (top - median);
  if (merges_well_) lengths_.StartMerged(sweeps);
  // A hurried one may fail to merge for want of time alone.
  if (merges_well_ || !hurried) rounds_to_probe_ = -1;
}

void Rounds::Round(const Call& call, double sweeps) {
  const double best_before = call.best.cut;
  // A round that is refined on its own can overtake a best cut that lies in the wrong valley.
  ScoredCut found = merges_well_ ? call.best : NoCut(swept_);
  const bool reheats = merge_ && swept_.kernel != Kernel::kHuge && lengths_.WorthReheats(sweeps);
  const double reheat_sweeps = reheats ? ReheatingFor(swept_).share * sweeps : 0;
  Run(call, sweeps - reheat_sweeps, {.select = merge_ && !merges_well_}, found);
  if (reheats) Reheat(call, reheat_sweeps, found);
  lengths_.Record(found.cut, best_before);
  if (Mixes() && found.sides != call.best.sides) {
    ScoredCut merged = call.best;
    Merge(swept_.graph, {&found, 1}, call.budget, random_, merged);
    call.Offer(merged);
  }
}

void Rounds::Reheat(const Call& call, double sweeps, ScoredCut& found) {
  const int count = std::clamp<int>(sweeps / kShortestRun, 2, ReheatingFor(swept_).most);
  std::vector<uint32_t> start(found.sides.size());
  for (int idle = 0; idle < count && CanRun(call.budget);) {
    const double before = found.cut;
    std::ranges::transform(found.sides, start.begin(),
                           [](uint8_t side) { return -uint32_t{side}; });
    const RunPlan plan = {.start = start, .first_progress = depth_.Next(random_)};
    depth_.Record(start, Run(call, sweeps / count, plan, found));
    idle += found.cut <= before + 1e-12 * std::abs(before);
  }
}

Population Rounds::RunOnce(Budget& budget, double sweeps, int turns_left, RunPlan plan) {
  const double in_time = SweepsInTime(budget) / turns_left;
  sweeps = std::min(sweeps, in_time);
  plan.sweeps = std::clamp<int64_t>(std::llround(sweeps), 1, budget.steps_left());
  // A run that ends near the deadline goes by the clock, since the estimate may be off.
  if (sweeps > in_time / 3 && in_time < budget.steps_left()) plan.seconds = sweeps * sweep_seconds_;
  plan.threads = threads_;
  const double began = budget.clock();
  const int64_t steps_before = budget.steps;
  Population population = RunReplicas(swept_, *rule_, plan, budget, random_);
  // A very short run is mostly its start and its end, so the estimate before it still counts.
  sweep_seconds_ = (budget.clock() - began + kShortestRun * sweep_seconds_) /
                   (budget.steps - steps_before + kShortestRun);
  return population;
}

Population Rounds::Run(const Call& call, double sweeps, const RunPlan& plan, ScoredCut& found) {
  Budget& budget = call.budget;
  const int64_t steps_before = budget.steps;
  Population population = RunOnce(budget, sweeps, Turns(), plan);
  for (int left = Turns() - 1; left > 0 && CanRun(budget); --left)
    population.Append(RunOnce(budget, sweeps, left, plan));

  const double ended = budget.clock(), passes = (budget.steps - steps_before) * SweepPasses(swept_);
  const double mixes = Mixes()                         ? 1 + passes / kPassesForASparseMix
                       : merge_ && population.size > 1 ? passes / kPassesForAMix
                                                       : 0;
  Merge(swept_.graph, population, std::min<int>(mixes, kReplicas), budget, random_, found);
  merge_seconds_ = budget.clock() - ended;
  call.Offer(found);
  for (int r = 0; call.listener.on_sample && r < population.size; ++r)
    call.listener.on_sample(population.SidesOf(r));
  return population;
}

}  // namespace kstep
