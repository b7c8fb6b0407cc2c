// The promises that every method keeps.
#include "common/solve/solve.h"

#include <atomic>
#include <memory>

#include "common/graph/cut.h"
#include "common/graph/edges.h"
#include "common/policy/highway_network.h"
#include "common/search/search.h"
#include "common/solve/restarts.h"
#include "common/solve/sweep_policy.h"
#include "common/solve/testing.h"
#include "common/walk/policy.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using testing::HasSubstr;

// The promises hold whatever the weights, so these are untrained.
const Model* UntrainedModel(Method method) {
  Random random({1});
  static const Model sweep = {.policy = PolicyKind::kSweep,
                              .tensors = SweepLayout().ToTensors(InitialSweepParameters(random))};
  static const Model lookahead = {
      .settings = {{"k", "3"}, {"exactly", "false"}, {"width", "16"}, {"layers", "1"}},
      .tensors = LayoutOf({}).ToTensors(*HighwayNetwork({}).InitialWeights(1))};
  static const Model walk = {.policy = PolicyKind::kWalk,
                             .tensors = WalkLayout().ToTensors(InitialWalkWeights(random))};
  if (method == Method::kWalk || method == Method::kAuto) return &walk;
  return method == Method::kSweep ? &sweep : &lookahead;
}

Graph Scaled(const Graph& graph, double factor) {
  std::vector<Edge> edges;
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) { edges.push_back({u, v, w * factor}); });
  return {graph.vertices(), edges};
}

Graph SpinGlass(Family family, int nodes) {
  Random random({1});
  return GenerateGraph({{{family}}, {nodes}, {8.0 / nodes}, {8}, {{Weights::kSigned}}}, random);
}

class EveryMethod : public testing::TestWithParam<Method> {
 protected:
  // Checks what must hold of any answer.
  Solution Run(const Graph& graph) const {
    const Solution solution = Solve(Problem(graph), options_).value();
    EXPECT_EQ(solution.sides().size(), graph.vertices());
    const double rounding = 1e-13 * solution.objective();
    EXPECT_NEAR(solution.objective(), CutValue(graph, solution.sides()), rounding);
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      EXPECT_LE(Gain(graph, solution.sides(), v), rounding);
    }
    return solution;
  }

  SolveOptions options_ = {
      .method = GetParam(), .steps = 1000, .model = UntrainedModel(GetParam())};
};

TEST_P(EveryMethod, FindsTheOptimumOfSmallGraphs) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Graph graph = AnyGraph(seed, {2, 12});
    options_.reduce = seed % 2;
    options_.merge = seed % 4 < 2;
    EXPECT_NEAR(Run(graph).objective(), BruteForce(graph).cut, 1e-9) << seed;
  }
}

TEST_P(EveryMethod, KnowsWhenNothingIsLeftToGain) {
  options_.steps = kNoStepLimit;
  const Graph even_torus = [] {
    Random random({1});
    return GenerateGraph({{{Family::kTorus}}, {36}}, random);
  }();
  for (const auto& [graph, cut] : {std::pair(Graph(), 0),
                                   {Graph(5, {}), 0},
                                   {even_torus, 72},
                                   {Scaled(even_torus, -1), 0},
                                   {Scaled(even_torus, 0), 0}}) {
    const Solution solution = Run(graph);
    EXPECT_EQ(solution.objective(), cut);
    EXPECT_EQ(solution.ending, Ending::kOptimal);
  }
}

TEST_P(EveryMethod, RepeatsItselfWithABudgetInSteps) {
  const Graph graph = SpinGlass(Family::kErdosRenyi, 600);
  options_.threads = 3;
  const Solution first = Run(graph);
  EXPECT_EQ(first.ending, Ending::kSteps);
  EXPECT_EQ(first.steps, 3000);
  EXPECT_EQ(Run(graph).sides(), first.sides());
  options_.seed = 2;
  EXPECT_NE(Run(graph).sides(), first.sides());
}

TEST_P(EveryMethod, IsNeverWorseThanItsStart) {
  const Graph graph = SpinGlass(Family::kTorus, 900);
  const Solution good = *Solve(Problem(graph), {.method = Method::kAnneal, .steps = 500});
  options_.starts = {good.sides()};
  for (const int steps : {1, 20}) {
    options_.steps = steps;
    EXPECT_GE(Run(graph).objective(), good.objective());
  }
}

TEST_P(EveryMethod, DoesNotMindTheScaleOfWeights) {
  const Graph graph = SpinGlass(Family::kErdosRenyi, 300);
  const double cut = Run(graph).objective();
  for (const double factor : {1e6, 1e-6, 1e200, 1e-200}) {
    // Rounding may break a tie another way, which is as much as another seed.
    EXPECT_NEAR(Run(Scaled(graph, factor)).objective() / factor, cut, 0.06 * cut) << factor;
  }
}

TEST_P(EveryMethod, KeepsItsTimeLimit) {
  // Time passes only as the clock is read.
  options_.clock = [now = std::make_shared<std::atomic<int>>()] { return 5e-5 * ++*now; };
  options_.steps.reset();
  options_.threads = 1;
  options_.time_limit = 0.1;
  const Solution solution = Run(SpinGlass(Family::kErdosRenyi, 400));
  EXPECT_EQ(solution.ending, Ending::kTime);
  EXPECT_LE(solution.seconds, 0.1);
  EXPECT_GE(solution.seconds, 0.09);
}

TEST_P(EveryMethod, StopsAtItsTargetOrWhenTold) {
  const Graph graph = SpinGlass(Family::kErdosRenyi, 200);
  const double reachable = Run(graph).objective() - 2;
  options_.steps = kNoStepLimit;
  options_.threads = 2;
  options_.target = reachable;
  EXPECT_EQ(Run(graph).ending, Ending::kTarget);

  std::atomic<bool> stop = false;
  options_.target.reset();
  options_.stop = [&] { return stop.load(); };
  options_.on_improvement = [&](double cut) {
    if (cut >= reachable) stop = true;
  };
  const Solution interrupted = Run(graph);
  EXPECT_EQ(interrupted.ending, Ending::kInterrupted);
  EXPECT_GE(interrupted.objective(), reachable);
}

INSTANTIATE_TEST_SUITE_P(Solve, EveryMethod,
                         testing::Values(Method::kAuto, Method::kSweep, Method::kWalk,
                                         Method::kAnneal, Method::kTabu, Method::kGreedy,
                                         Method::kLookahead, Method::kPolicy),
                         [](const auto& info) { return AbslUnparseFlag(info.param); });

TEST(Solve, LookaheadEndsWhereNoKFlipsImprove) {
  const Graph graph = SpinGlass(Family::kErdosRenyi, 100);
  const Solution solution = *Solve(Problem(graph), {.method = Method::kLookahead, .steps = 2000});
  const Problem problem(graph);
  Label label;
  ASSERT_TRUE(FindLabel({&problem, solution.sides(), 3}, &label).ok());
  EXPECT_LE(label.improvement, 0);
}

TEST(Solve, MergingHelpsOnALattice) {
  const Graph graph = SpinGlass(Family::kTorus, 4900);
  SolveOptions options = {.method = Method::kAnneal, .steps = 500};
  const double merged = Solve(Problem(graph), options)->objective();
  options.merge = false;
  EXPECT_GT(merged, 1.004 * Solve(Problem(graph), options)->objective());
}

TEST(Solve, ThreadsShareAHugeGraphAndChangeNothing) {
  const Problem problem(SpinGlass(Family::kErdosRenyi, 100'000));
  const Solution alone = *Solve(problem, {.steps = 12, .threads = 1});
  for (const int cores : {1, 2}) {
    const Solution shared = *Solve(problem, {.steps = 12, .threads = 3, .most_cores = cores});
    EXPECT_EQ(shared.sides(), alone.sides());
    EXPECT_EQ(shared.ending, Ending::kSteps);
  }
}

TEST(Solve, FindsAPlantedCutOfADenseGraph) {
  constexpr Vertex kVertices = 600;
  for (const bool whole : {true, false}) {
    Random random({1});
    const Sides planted = RandomSides(kVertices, random);
    std::vector<Edge> edges;
    for (Vertex u = 0; u < kVertices; ++u) {
      for (Vertex v = 0; v < u; ++v) {
        const double weight = 10 * random.Gaussian() + (planted[u] != planted[v] ? 3 : -3);
        edges.push_back({u, v, whole ? std::round(weight) : weight});
      }
    }
    const Graph graph(kVertices, edges);
    for (const Method method : {Method::kSweep, Method::kAnneal}) {
      const Solution solution = *Solve(Problem(graph), {.method = method, .steps = 30});
      EXPECT_NEAR(solution.objective(), CutValue(graph, planted), 1e-6);
    }
  }
}

TEST(Solve, MovesBoundClustersOfADenseGraphAsOne) {
  constexpr Vertex kClusters = 12;
  // The smaller graph gets the weighted kernel, and the larger the dense one.
  for (const Vertex size : {20, 50}) {
    Random random({size});
    std::vector<Edge> edges, between;
    for (Vertex u = 0; u < kClusters * size; ++u) {
      for (Vertex v = 0; v < u; ++v) {
        const bool bound = u / size == v / size;
        edges.push_back({u, v, bound ? -100 : random.Gaussian()});
        if (!bound) between.push_back({u / size, v / size, edges.back().weight});
      }
    }
    const Problem problem(Graph(kClusters * size, edges));
    for (const Method method : {Method::kSweep, Method::kAnneal}) {
      EXPECT_NEAR(Solve(problem, {.method = method, .steps = 200})->objective(),
                  BruteForce(SumEdges(kClusters, between)).cut, 1e-6);
    }
  }
}

TEST(Solve, ShortHeatsDoNotHideThatALatticeMergesWell) {
  const Problem problem(SpinGlass(Family::kTorus, 6400));
  const double best = Solve(problem, {.method = Method::kSweep, .steps = 3000})->objective();
  for (const int steps : {1000, 2000, 3000})
    EXPECT_GE(Solve(problem, {.steps = steps})->objective(), 0.999 * best) << steps;
}

TEST(Solve, NamesTheOptionThatIsWrong) {
  const auto error = [](const SolveOptions& options) {
    return std::string(Solve(Problem(Graph(3, {})), options).status().message());
  };
  EXPECT_THAT(error({.time_limit = 0}), HasSubstr("`time_limit`"));
  EXPECT_THAT(error({.steps = 0}), HasSubstr("`steps`"));
  EXPECT_THAT(error({.threads = -1}), HasSubstr("`threads`"));
  EXPECT_THAT(error({.starts = {{0, 1}}}), HasSubstr("`start`"));
  EXPECT_THAT(error({.method = Method::kSweep, .model = UntrainedModel(Method::kPolicy)}),
              HasSubstr("`model`"));
  EXPECT_THAT(error({.method = Method::kPolicy, .model = UntrainedModel(Method::kSweep)}),
              HasSubstr("`model`"));
}

}  // namespace
}  // namespace kstep
