#include "common/solve/rounds.h"

#include <algorithm>
#include <cmath>

#include "common/solve/merge.h"

namespace kstep {
namespace {

constexpr double kSweepPasses = 0.5;  // A first guess at what a sweep costs.
constexpr double kRunPasses = 12;     // What a run costs besides its sweeps.

// The lengths of rounds, in sweeps.
constexpr double kFirstRound = 400;
constexpr double kGrowth = 8;
constexpr double kLongestRound = 30000;
constexpr double kSweepsForEachVertex = 4;  // Beyond this, starting afresh is better than going on.

constexpr double kReheatShare = 0.4;
constexpr double kShortestReheat = 400;
constexpr int kMostReheats = 8;
// The progress at which a reheat begins lies between these.
constexpr double kDeepestReheat = 0.25;
constexpr double kLightestReheat = 0.65;

// On lattices and the like, merging gains several times as much as a run's best replica leads its
// median by, which is more than a longer run would gain. Many short rounds are then better, until
// this many in a row gain nothing.
constexpr double kMergesWell = 2;
constexpr int kPatience = 3;

constexpr int64_t kSweepsForEachMix = 64;  // So that merging takes a small part of the time.

class Rounds {
 public:
  Rounds(const SweepGraph& swept, Rule& rule, bool merge, Budget& budget, Random& random,
         const Listener& listener, ScoredCut& best)
      : swept_(swept),
        rule_(rule),
        merge_(merge),
        budget_(budget),
        random_(random),
        listener_(listener),
        best_(best),
        sweep_seconds_(kSweepPasses * budget.pass_seconds),
        merge_seconds_(merge ? 2 * kMixPasses * budget.pass_seconds : 0) {}

  void Search() {
    const double longest_useful =
        std::min(kFirstRound + kSweepsForEachVertex * swept_.vertices.size(), kLongestRound);
    for (double longest = kFirstRound; CanRun();) {
      // Lengths are reckoned back from the end, so that the last round is the longest.
      double sweeps = std::min<double>(SweepsInTime(), budget_.steps_left());
      sweeps /= std::ceil(sweeps / longest_useful);
      while (sweeps > longest) sweeps /= kGrowth + 1;
      Round(sweeps);
      longest = std::max(longest, 2 * kGrowth * sweeps);
      if (merges_well_) return SearchInShortRounds();
    }
  }

 private:
  bool CanRun() const { return !budget_.Spent() && budget_.HasTimeFor(kRunPasses); }

  // At least 1.
  double SweepsInTime() const {
    const double left = budget_.Sparing(kRunPasses).seconds_left();
    return std::max(1.0, std::max(left - merge_seconds_, 0.8 * left) / sweep_seconds_);
  }

  void SearchInShortRounds() {
    int idle = 0;
    for (double sweeps = kFirstRound; CanRun();) {
      const double cut_before = best_.cut;
      Run(sweeps, {});
      idle = best_.cut > cut_before ? 0 : idle + 1;
      if (idle == kPatience) {
        idle = 0;
        sweeps = std::min(2 * sweeps, kLongestRound);
      }
    }
  }

  void Round(double sweeps) {
    const int reheats =
        merge_ ? std::min(static_cast<int>(kReheatShare * sweeps / kShortestReheat), kMostReheats)
               : 0;
    Run(reheats > 0 ? (1 - kReheatShare) * sweeps : sweeps, {});
    for (int i = 0; i < reheats && CanRun(); ++i) {
      Run(kReheatShare * sweeps / reheats,
          {.start = &best_.sides,
           .first_progress = std::lerp(kDeepestReheat, kLightestReheat, random_.Uniform())});
    }
  }

  void Run(double sweeps, RunPlan plan) {
    const double in_time = SweepsInTime();
    sweeps = std::min(sweeps, in_time);
    plan.sweeps = std::clamp<int64_t>(std::llround(sweeps), 1, budget_.steps_left());
    // The run that ends at the deadline goes by the clock, since the estimate may be off.
    if (sweeps > in_time / 2 && in_time < budget_.steps_left())
      plan.seconds = sweeps * sweep_seconds_;
    plan.select = merge_ && !merges_well_;

    const double began = budget_.clock();
    const int64_t steps_before = budget_.steps;
    const Population population = RunReplicas(swept_, rule_, plan, budget_, random_);
    const double ended = budget_.clock();
    const int64_t done = std::max<int64_t>(budget_.steps - steps_before, 1);
    sweep_seconds_ = (ended - began) / done;

    const double cut_before = best_.cut;
    const int mixes = merge_ ? std::min<int64_t>(1 + done / kSweepsForEachMix, kReplicas) : 0;
    Merge(swept_.graph, population, mixes, budget_, random_, best_);
    merge_seconds_ = budget_.clock() - ended;
    const auto ranking = population.Ranking();
    const double top = population.cuts[ranking[0]],
                 median = population.cuts[ranking[kReplicas / 2]];
    merges_well_ |= plan.start == nullptr && top > median &&
                    best_.cut - std::max(top, cut_before) > kMergesWell * (top - median);
    if (best_.cut > cut_before) listener_.on_better(best_.sides, budget_.steps);
    for (int r = 0; listener_.on_sample && r < kReplicas; ++r)
      listener_.on_sample(population.SidesOf(r));
  }

  const SweepGraph& swept_;
  Rule& rule_;
  const bool merge_;
  Budget& budget_;
  Random& random_;
  const Listener& listener_;
  ScoredCut& best_;
  bool merges_well_ = false;
  // As last measured.
  double sweep_seconds_;
  double merge_seconds_;
};

}  // namespace

void SearchInRounds(const SweepGraph& swept, Rule& rule, bool merge, Budget& budget, Random& random,
                    const Listener& listener, ScoredCut& best) {
  Rounds(swept, rule, merge, budget, random, listener, best).Search();
}

}  // namespace kstep
