// Notices if the shipped solver gets worse. Budgets are in steps, so no machine changes a result.
#include "common/graph/generate.h"
#include "common/solve/solve.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

struct Benchmark {
  const char* name;
  GraphDistribution distribution;
  double best;      // The best cut that half a minute of search has found.
  double most_gap;  // In percent: a little above the mean gap that the solver has.
};

TEST(Quality, TheDefaultMethodStaysCloseToTheBestKnownCuts) {
  using enum Family;
  const Benchmark benchmarks[] = {
      {"random", {{{kErdosRenyi}}, {1500}, {0.01}}, 7866, 0.02},
      {"cubic", {{{kRegular}}, {4000}, {}, {3}}, 5538, 0.1},
      {"torus", {{{kTorus}}, {6400}, {}, {}, {{Weights::kSigned}}}, 4478, 0.02},
      {"planar", {{{kTriangulations}}, {1500}, {}, {12}}, 5802, 0.3},
      {"hubs", {{{kBarabasiAlbert}}, {2000}, {}, {8}, {{Weights::kSigned}}}, 1941, 0.35},
      {"complete", {{{kErdosRenyi}}, {500}, {1}, {}, {{Weights::kSigned}}}, 4222, 0.08}};
  constexpr int kSeeds = 8;
  for (const auto& [name, distribution, best, most_gap] : benchmarks) {
    Random random({99});
    const Problem problem(GenerateGraph(distribution, random));
    double gap = 0;
    for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
      gap += 100 * (1 - Solve(problem, {.steps = 400, .seed = seed})->objective() / best) / kSeeds;
    }
    EXPECT_LE(gap, most_gap) << name;
  }
}

}  // namespace
}  // namespace kstep
