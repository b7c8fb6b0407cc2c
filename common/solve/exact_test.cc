// What a solve promises about its numbers, against brute force in exact arithmetic.
#include <algorithm>
#include <set>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/graph/testing.h"
#include "common/solve/solve.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using Units = AwkwardProblem::Units;

// The merits of all answers that agree with `fixed`, best first.
std::vector<Units> AllMerits(const AwkwardProblem& known, const Sides& fixed) {
  const Vertex n = known.problem().variables();
  std::vector<Units> merits;
  for (uint32_t bits = 0; bits < 1u << n; ++bits) {
    const Sides sides = SidesFromBits(bits, n);
    bool agrees = true;
    for (Vertex v = 0; v < fixed.size(); ++v) agrees &= fixed[v] == kFree || fixed[v] == sides[v];
    if (agrees) merits.push_back(known.Merit(sides));
  }
  std::ranges::sort(merits, std::greater());
  return merits;
}

Sides SomeFixed(Vertex n, Random& random) {
  Sides fixed(random.Below(2) * n);
  for (uint8_t& side : fixed) side = std::min<uint64_t>(random.Below(6), kFree);
  return fixed;
}

TEST(Exactness, SmallProblemsGetTheirBestSamplesAndAProof) {
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random({seed});
    const AwkwardProblem known(1 + random.Below(10), random);
    const Problem& problem = known.problem();
    const SolveOptions options = {.fixed = SomeFixed(problem.variables(), random),
                                  .samples = 1 + static_cast<int>(random.Below(6))};
    const Solution solution = *Solve(problem, options);
    const std::vector<Units> merits = AllMerits(known, options.fixed);
    // A cut and its mirror image are one answer.
    const size_t stride = problem.maximizes() && problem.graph().linear().empty() &&
                                  merits.size() == 1u << problem.variables()
                              ? 2
                              : 1;
    ASSERT_EQ(solution.ending, Ending::kOptimal) << seed;
    ASSERT_EQ(solution.samples.size(), std::min<size_t>(options.samples, merits.size() / stride));
    ASSERT_EQ(std::set(solution.samples.begin(), solution.samples.end()).size(),
              solution.samples.size());
    std::vector<Units> found;
    for (const Sides& sample : solution.samples) found.push_back(known.Merit(sample));
    ASSERT_TRUE(found[0] == merits[0]) << seed;
    std::ranges::sort(found, std::greater());
    for (size_t i = 0; i < found.size(); ++i) ASSERT_TRUE(found[i] == merits[i * stride]) << seed;
  }
}

TEST(Exactness, EveryMethodEndsAtALocalOptimumAndSaysOptimalOnlyIfItIs) {
  for (uint64_t seed = 0; seed < 1800; ++seed) {
    Random random({seed});
    const AwkwardProblem known(1 + random.Below(11), random);
    const Vertex n = known.problem().variables();
    const SolveOptions options = {.method = static_cast<Method>(seed % 6),
                                  .steps = 30,
                                  .fixed = SomeFixed(n, random),
                                  .reduce = false};
    const absl::StatusOr<Solution> solution = Solve(known.problem(), options);
    ASSERT_EQ(solution.status(), absl::OkStatus()) << seed;
    Sides sides = solution->sides();
    const Units merit = known.Merit(sides);
    if (solution->ending == Ending::kOptimal) {
      ASSERT_TRUE(merit == AllMerits(known, options.fixed)[0]) << seed;
    }
    for (Vertex v = 0; v < n; ++v) {
      if (!options.fixed.empty() && options.fixed[v] != kFree) {
        ASSERT_EQ(sides[v], options.fixed[v]) << seed;
        continue;
      }
      sides[v] ^= 1;
      ASSERT_TRUE(known.Merit(sides) <= merit) << seed;
      sides[v] ^= 1;
    }
  }
}

// Each of these shapes but the clique and the random graph is a path and one more vertex, so that
// dynamic programming along the path gives its optimum. Reduction alone should prove it.
TEST(Exactness, WhatReductionProvesOfLargerProblemsIsTrue) {
  int proved = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Random random({seed});
    const Vertex n = 30 + random.Below(20);
    const AwkwardProblem known(n, random);
    if (known.problem().graph().edges() >= 2 * n) continue;
    bool narrow = true;
    known.problem().graph().ForEachEdge(
        [&](Vertex u, Vertex v, double) { narrow &= u == 0 || u + 1 == v; });
    if (!narrow) continue;
    std::vector<Sides> finalists;
    for (const uint8_t first : {0, 1}) {
      // For each side of vertex v, the best sides of those before it. The later ones stay on 0.
      std::array<Sides, 2> best = {Sides(n), Sides(n)};
      best[0][0] = best[1][0] = first;
      for (Vertex v = 1; v < n; ++v) {
        const std::array<Sides, 2> before = best;
        for (const uint8_t side : {0, 1}) {
          Sides a = before[0], b = before[1];
          a[v] = b[v] = side;
          best[side] = known.Merit(a) > known.Merit(b) ? a : b;
        }
      }
      finalists.insert(finalists.end(), best.begin(), best.end());
    }
    Units optimum = known.Merit(finalists[0]);
    for (const Sides& sides : finalists) optimum = std::max(optimum, known.Merit(sides));
    const Solution solution = *Solve(known.problem(), {.steps = 50});
    if (solution.ending != Ending::kOptimal) continue;
    ASSERT_TRUE(known.Merit(solution.sides()) == optimum) << seed;
    ++proved;
  }
  EXPECT_GT(proved, 200);
}

TEST(Samples, OfAProblemThatReductionSolvesAreSearchedFor) {
  // The next best cut of a path leaves its light edge uncut, which takes many flips.
  std::vector<Edge> edges;
  for (Vertex v = 0; v < 39; ++v) edges.push_back({v, v + 1, v == 19 ? 1.0 : 5.0});
  const Solution solution = *Solve(Problem(Graph(40, edges)), {.steps = 2000, .samples = 2});
  EXPECT_EQ(solution.objectives, (std::vector<double>{191, 190}));
  EXPECT_EQ(solution.ending, Ending::kSteps);
}

TEST(Samples, OfALargeProblemAreDistinctSortedAndKeepWhatIsFixed) {
  Random random({1});
  const Problem problem(
      GenerateGraph({.nodes = {200}, .p = {0.1}, .weights = {{Weights::kGaussian}}}, random));
  Sides fixed(200, kFree);
  fixed[3] = fixed[7] = 1;
  const Solution solution = *Solve(problem, {.steps = 500, .fixed = fixed, .samples = 50});
  EXPECT_EQ(std::set(solution.samples.begin(), solution.samples.end()).size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(solution.objectives, std::greater()));
  for (size_t i = 0; i < 50; ++i) {
    EXPECT_NEAR(solution.objectives[i], CutValue(problem.graph(), solution.samples[i]), 1e-9);
    EXPECT_EQ(solution.samples[i][3] + solution.samples[i][7], 2);
  }
  EXPECT_TRUE(std::ranges::is_sorted(solution.trace, {}, &TracePoint::objective));
  EXPECT_TRUE(std::ranges::is_sorted(solution.trace, {}, &TracePoint::steps));
  EXPECT_EQ(solution.trace.back().objective, solution.objective());
}

}  // namespace
}  // namespace kstep
