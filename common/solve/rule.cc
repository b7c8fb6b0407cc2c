#include "common/solve/rule.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

// The rule is constant through each stage of a run.
constexpr int64_t kMostStages = 64;
constexpr int64_t kFewestStages = 16;
constexpr int64_t kSweepsInStage = 16;
// The clock is read after about this many visits to an edge.
constexpr size_t kWorkBetweenChecks = 1 << 16;

constexpr int64_t kSweepsBetweenLooks = 32;
constexpr int kLooks = 4;
constexpr int kReplaced = 4;
constexpr double kSelectFrom = 0.1;  // Earlier in a run, no replica is lastingly better.

// A cut jitters from sweep to sweep by more than the replicas differ, so they are judged by the
// sum of several looks.
class Selection {
 public:
  void Look(const Replicas& replicas) {
    const Population population = replicas.population();
    for (int r = 0; r < kReplicas; ++r) totals_.cuts[r] += population.cuts[r];
    ++looks_;
  }

  void Apply(Replicas& replicas) {
    if (looks_ < kLooks) return;
    const auto ranking = totals_.Ranking();
    std::array<int, kReplicas> parents;
    std::iota(parents.begin(), parents.end(), 0);
    for (int i = 0; i < kReplaced; ++i) parents[ranking[kReplicas - 1 - i]] = ranking[i];
    replicas.Resample(parents);
    *this = {};
  }

 private:
  Population totals_ = {};
  int looks_ = 0;
};

}  // namespace

Population RunReplicas(const SweepGraph& swept, Rule& rule, const RunPlan& plan, Budget& budget,
                       Random& random) {
  Replicas replicas(swept, random);
  if (plan.start != nullptr) replicas.Place(*plan.start);
  const double began = budget.clock();
  const int64_t stages =
      std::clamp(plan.sweeps / kSweepsInStage, std::min(plan.sweeps, kFewestStages), kMostStages);
  const size_t work = swept.arcs.size() + 8 * swept.vertices.size() + 1;
  const int64_t batch = 1 + std::min<int64_t>(kWorkBetweenChecks / work, plan.sweeps / stages / 4);
  Selection selection;
  int64_t done = 0;
  for (int64_t stage = 0; stage < stages && !budget.Spent(); ++stage) {
    const double share = static_cast<double>(stage + 1) / stages;
    const int64_t last =
        plan.seconds == kNoTimeLimit ? std::llround(share * plan.sweeps) : kNoStepLimit;
    const auto more = [&] {
      return done < last && !budget.Spent() && budget.clock() - began < share * plan.seconds;
    };
    if (!more()) continue;
    const double progress = std::lerp(plan.first_progress, 1.0, (stage + 0.5) / stages);
    const bool select = plan.select && progress > kSelectFrom;
    selection.Apply(replicas);
    rule.Prepare(progress, plan.sweeps / (1 - plan.first_progress));
    do {
      for (int64_t i = std::min({batch, last - done, budget.steps_left()}); i > 0; --i) {
        rule.Sweep(replicas);
        ++budget.steps;
        if (++done % kSweepsBetweenLooks == 0 && select) selection.Look(replicas);
      }
    } while (more());
  }
  replicas.Quench();
  return replicas.population();
}

}  // namespace kstep
