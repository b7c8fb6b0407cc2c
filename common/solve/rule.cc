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

constexpr int kLooks = 4;
constexpr int kReplaced = 4;
constexpr int64_t kFewestSweepsForALook = 3;
constexpr int64_t kMostLooks = 200;  // In a run.
constexpr double kSelectFrom = 0.1;  // Earlier in a run, no replica is lastingly better.

// A cut jitters from sweep to sweep by more than the replicas differ, so they are judged by the
// sum of several looks.
class Selection {
 public:
  void SweepAndLook(Replicas& replicas) {
    replicas.SweepAndScore(scores_);
    if (++looks_ < kLooks) return;
    std::array<int, kReplicas> parents;
    std::iota(parents.begin(), parents.end(), 0);
    std::array<int, kReplicas> ranking = parents;
    std::ranges::stable_sort(ranking, std::greater(), [&](int r) { return scores_[r]; });
    for (int i = 0; i < kReplaced; ++i) parents[ranking[kReplicas - 1 - i]] = ranking[i];
    replicas.Resample(parents);
    *this = {};
  }

 private:
  PerReplica<float> scores_ = {};
  int looks_ = 0;
};

}  // namespace

Population RunReplicas(const SweepGraph& swept, Rule& rule, const RunPlan& plan, Budget& budget,
                       Random& random) {
  const std::unique_ptr<Replicas> replicas =
      Replicas::Create(swept, random, plan.start, plan.threads);
  const int64_t between = std::max(kFewestSweepsForALook, plan.sweeps / kMostLooks);
  const double began = budget.clock();
  const int64_t stages =
      std::clamp(plan.sweeps / kSweepsInStage, std::min(plan.sweeps, kFewestStages), kMostStages);
  const size_t work = 2 * swept.graph.edges() + 8 * swept.vertices.size() + 1;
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
    const bool select = plan.select && progress > kSelectFrom && swept.replicas() > 1;
    replicas->Prepare(rule.At(progress, plan.sweeps / (1 - plan.first_progress)));
    do {
      for (int64_t i = std::min({batch, last - done, budget.steps_left()}); i > 0; --i) {
        if (++done % between == 0 && select) {
          selection.SweepAndLook(*replicas);
        } else {
          replicas->Sweep();
        }
        ++budget.steps;
      }
    } while (more());
  }
  replicas->Quench();
  return replicas->population();
}

}  // namespace kstep
