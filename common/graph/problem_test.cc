#include "common/graph/problem.h"

#include <cmath>
#include <map>

#include "common/graph/cut.h"
#include "common/graph/descend.h"
#include "common/graph/edges.h"
#include "common/graph/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using testing::StartsWith;

TEST(Problem, ObjectivesAreThoseOfExactArithmetic) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random({seed});
    const AwkwardProblem known(1 + random.Below(12), random);
    const Problem& problem = known.problem();
    const Sides sides = RandomSides(problem.variables(), random);
    const double merit = known.ToDouble(known.Merit(sides));
    const double expected = problem.maximizes() ? merit : -merit;
    // Only the terms' own rounding to doubles may show.
    const double slack = problem.precision() == Problem::Precision::kWhole
                             ? 0
                             : 1e-14 * problem.Improvement(problem.largest_gain());
    ASSERT_NEAR(problem.Objective(sides), expected, slack + 2e-16 * std::abs(expected)) << seed;
    ASSERT_EQ(Problem::Create(problem.terms())->Objective(sides), problem.Objective(sides)) << seed;
  }
}

TEST(Problem, RepeatsAddUpAndALoopMeansWhatItSays) {
  Terms terms = {.variables = 2,
                 .couplings = {{0, 1, 0.1}, {1, 0, 0.2}, {1, 1, 5}},
                 .linear = {0.7, 0},
                 .offset = 10};
  const auto objectives = [&](ProblemKind kind) {
    terms.kind = kind;
    std::vector<double> all;
    for (int bits = 0; bits < 4; ++bits) {
      all.push_back(Problem::Create(terms)->Objective(SidesFromBits(bits, 2)));
    }
    return all;
  };
  EXPECT_THAT(objectives(ProblemKind::kMaxCut), testing::ElementsAre(10, 11, 10.3, 10.7));
  EXPECT_THAT(objectives(ProblemKind::kQubo), testing::ElementsAre(10, 10.7, 15, 16));
  EXPECT_THAT(objectives(ProblemKind::kIsing), testing::ElementsAre(14.6, 15.4, 14, 16));
}

TEST(Problem, RepeatsAddUpAsDecimalsAtAnyScale) {
  const Terms sums =
      Problem::Create({.kind = ProblemKind::kQubo,
                       .variables = 3,
                       .couplings = {{0, 1, 100.1}, {1, 0, -100}, {2, 2, 0.1}, {2, 2, 0.2}},
                       .linear = {1e-30, 0, 0}})
          ->terms();
  EXPECT_EQ(sums.couplings[0].weight, 0.1);
  EXPECT_EQ(sums.linear[2], 0.3);
  EXPECT_FALSE(Problem::Create({.variables = 2, .couplings = {{0, 1, 1e17}, {1, 0, 1}}}).ok());
}

TEST(Problem, NamesTheFieldThatIsWrong) {
  const auto error = [](const Terms& terms) {
    return std::string(Problem::Create(terms).status().message());
  };
  EXPECT_THAT(error({.variables = 2, .couplings = {{0, 2}}}), StartsWith("v[0]: vertex 2"));
  EXPECT_THAT(error({.variables = 2, .couplings = {{0, 1, NAN}}}), StartsWith("weights[0]"));
  EXPECT_THAT(error({.variables = 2, .couplings = {{0, 1, 1e308}}}), StartsWith("weights: "));
  EXPECT_THAT(error({.variables = 2, .linear = {1}}), StartsWith("linear: has 1"));
  EXPECT_THAT(error({.offset = INFINITY}), StartsWith("offset: "));
}

TEST(Descend, EndsWhereNoFlipGainsInExactArithmetic) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random({seed});
    const AwkwardProblem known(1 + random.Below(30), random);
    const Sides start = RandomSides(known.problem().variables(), random);
    Sides sides = start;
    Descend(known.problem(), sides);
    const auto merit = known.Merit(sides);
    ASSERT_TRUE(merit >= known.Merit(start)) << seed;
    for (uint8_t& side : sides) {
      side ^= 1;
      ASSERT_TRUE(known.Merit(sides) <= merit) << seed;
      side ^= 1;
    }
  }
}

// Sweeping in order would carry each flip one vertex further on each pass.
TEST(Descend, IsQuickOnAPathOfRisingWeights) {
  constexpr Vertex kLength = 200'000;
  std::vector<Edge> edges;
  for (Vertex v = 1; v < kLength; ++v) edges.push_back({v - 1, v, 1.0 * v});
  const Problem path(Graph(kLength, edges));
  Sides sides(kLength);
  Descend(path, sides, {}, [] { return true; });
  EXPECT_EQ(path.Objective(sides), 0.5 * kLength * (kLength - 1));
}

TEST(Simplify, AgreesWithAMapOfPairs) {
  Random random({1});
  for (int trial = 0; trial < 3000; ++trial) {
    const Vertex n = trial % 2 ? 5 : 70;
    std::vector<Edge> edges(random.Below(n));
    std::map<std::pair<Vertex, Vertex>, std::vector<Edge>> pairs;
    for (Edge& edge : edges) {
      edge = {Vertex(random.Below(n)), Vertex(random.Below(n)), 1.0 + random.Below(2)};
      if (edge.u != edge.v) pairs[std::minmax(edge.u, edge.v)].push_back(edge);
    }
    bool ambiguous = false;
    std::vector<Edge> expected;
    for (const auto& [ends, all] : pairs) {
      const bool mirror = all.size() == 2 && all[0].u == all[1].v && all[0].weight == all[1].weight;
      ambiguous |= all.size() > 1 && !mirror;
      expected.push_back({ends.first, ends.second, 0});
      for (const Edge& edge : all) expected.back().weight += edge.weight / (mirror ? 2 : 1);
    }
    std::vector<Edge> copy = edges;
    ASSERT_EQ(Simplify(n, copy).ambiguous.has_value(), ambiguous);
    ASSERT_FALSE(Simplify(n, edges, Duplicates::kSum).ambiguous);
    ASSERT_TRUE(Graph(n, edges) == Graph(n, expected));
  }
}

}  // namespace
}  // namespace kstep
