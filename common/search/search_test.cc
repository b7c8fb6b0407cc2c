#include "common/search/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/graph/testing.h"
#include "common/search/branch_and_bound.h"
#include "common/search/dense.h"
#include "common/search/fixed_point.h"
#include "common/search/hubs.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace kstep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Value = int64_t;

struct State {
  Query query(bool with_move_values = false) const {
    problem = Problem(graph);
    return {&problem, sides, k, exactly, frozen, with_move_values};
  }

  Graph graph;
  Sides sides;
  int k = 1;
  bool exactly = false;
  std::vector<Vertex> frozen;
  mutable Problem problem;
};

// The judge: really flips the vertices of every set, one after another.
class Enumerator {
 public:
  explicit Enumerator(const State& state)
      : values(state.graph.vertices(), -kInfinity), state_(state), sides_(state.sides) {
    bool whole = true;
    state.graph.ForEachEdge([&](Vertex, Vertex, double weight) {
      whole &= weight == std::floor(weight) && std::abs(weight) <= 0x1p53;
      tolerance = std::max(tolerance, 1e-13 * std::abs(weight));
    });
    if (whole) tolerance = 0;
    Visit(0, 0);
    best = std::ranges::max(values);
    for (Vertex v = 0; v < values.size(); ++v) {
      if (values[v] >= best - tolerance) first_moves.push_back(v);
    }
  }

  double Value(const std::vector<Vertex>& set) {
    long double value = 0;
    for (const Vertex v : set) value += Flip(v);
    for (const Vertex v : set) sides_[v] ^= 1;
    return static_cast<double>(value);
  }

  std::vector<long double> values;
  long double best = 0;
  double tolerance = 0;
  std::vector<Vertex> first_moves;

 private:
  long double Flip(Vertex v) {
    long double change = 0;
    sides_[v] ^= 1;
    for (uint32_t i = 0; i < state_.graph.degree(v); ++i) {
      const double weight = state_.graph.weights(v)[i];
      change += sides_[v] != sides_[state_.graph.neighbors(v)[i]] ? weight : -weight;
    }
    return change;
  }

  void Visit(Vertex from, long double value) {
    for (Vertex v = from; v < sides_.size(); ++v) {
      if (std::ranges::count(state_.frozen, v) > 0) continue;
      const long double with = value + Flip(v);
      set_.push_back(v);
      if (!state_.exactly || set_.size() == state_.k) {
        for (const Vertex u : set_) values[u] = std::max(values[u], with);
      }
      if (set_.size() < state_.k) Visit(v + 1, with);
      set_.pop_back();
      sides_[v] ^= 1;
    }
  }

  const State& state_;
  Sides sides_;
  std::vector<Vertex> set_;
};

template <typename Change>
Graph Reweighted(const Graph& graph, Change change) {
  std::vector<Edge> edges;
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) { edges.push_back({u, v, change(w)}); });
  return {graph.vertices(), edges};
}

Graph RandomGraph(Range<int> nodes, Random& random) {
  const Graph graph = GenerateGraph(
      {.families = {{Family::kErdosRenyi, Family::kErdosRenyi, Family::kRegular,
                     Family::kBarabasiAlbert, Family::kTorus, Family::kGeometric}},
       .nodes = nodes,
       .p = {0.02, 1},
       .degree = {2, 8},
       .weights = {{Weights::kUnit, Weights::kUnit, Weights::kSigned, Weights::kSigned,
                    Weights::kUniform, Weights::kGaussian, Weights::kHeavyTailed}}},
      random);
  const auto small = [&] { return static_cast<double>(random.Below(7)) - 3; };
  switch (random.Below(10)) {
    case 0:
      return Reweighted(graph, [&](double) { return small() / 10; });
    case 1:
      return Reweighted(graph, [&](double) { return 1e5 * small() + small(); });
    case 2:
      return Reweighted(graph, [&](double) { return 3e14 * small() + small(); });
    case 3:  // Sums that nearly tie.
      return Reweighted(graph, [&](double weight) { return weight + 1e-7 * random.Uniform(); });
    case 4:
      return Reweighted(graph, [&](double) { return 25 * small(); });
    default:
      return graph;
  }
}

State RandomState(Range<int> nodes, Range<int> k, Random& random) {
  State state{.graph = RandomGraph(nodes, random)};
  const Vertex n = state.graph.vertices();
  Cut cut(state.graph, RandomSides(n, random));
  for (int sweeps = 5 * random.Below(2); sweeps > 0; --sweeps) {
    for (Vertex v = 0; v < n; ++v) {
      if (cut.gains()[v] > 0) cut.Flip(v);
    }
  }
  state.sides = cut.sides();
  for (int i = random.Below(2) * random.Below(n / 2 + 1); i > 0; --i) {
    state.frozen.push_back(random.Below(n));
  }
  state.k = k.low + random.Below(k.high - k.low + 1);
  state.exactly = random.Below(2) && state.k + state.frozen.size() <= n;
  return state;
}

void ExpectRight(const State& state, Enumerator& judge, const Label& label) {
  const double rounding = 10 * judge.tolerance;
  ASSERT_NEAR(label.improvement, static_cast<double>(judge.best), rounding);
  ASSERT_EQ(label.first_moves, judge.first_moves);
  ASSERT_TRUE(std::ranges::includes(label.first_moves, label.trajectory));
  ASSERT_NEAR(judge.Value(label.trajectory), label.improvement, rounding);
  ASSERT_LE(label.trajectory.size(), state.k);
  ASSERT_GE(label.trajectory.size(), state.exactly ? state.k : 1);
  for (size_t v = 0; v < label.move_values.size(); ++v) {
    ASSERT_THAT(label.move_values[v], testing::DoubleNear(judge.values[v], rounding)) << v;
  }
}

void ExpectEnumeration(int cases, Range<int> nodes, Range<int> k) {
  for (int i = 0; i < cases; ++i) {
    SCOPED_TRACE(i);
    Random random({static_cast<uint64_t>(i), static_cast<uint64_t>(nodes.high)});
    State state = RandomState(nodes, k, random);
    Enumerator judge(state);
    for (const bool with_move_values : {false, true}) {
      Label label;
      ASSERT_EQ(FindLabel(state.query(with_move_values), &label), absl::OkStatus());
      ASSERT_EQ(label.move_values.size(), with_move_values ? state.sides.size() : 0);
      ASSERT_NO_FATAL_FAILURE(ExpectRight(state, judge, label));
    }
    if (state.exactly || !state.frozen.empty()) continue;
    std::vector<Vertex> flips;
    ASSERT_TRUE(FindImprovement(state.query(), &flips).ok());
    ASSERT_EQ(flips.empty(), judge.best <= judge.tolerance);
    if (!flips.empty()) {
      ASSERT_NEAR(judge.Value(flips), static_cast<double>(judge.best), judge.tolerance);
    }
  }
}

TEST(Search, MatchesEnumerationOnSmallGraphs) { ExpectEnumeration(3000, {2, 20}, {1, 5}); }
TEST(Search, MatchesEnumerationOnDeepSearches) { ExpectEnumeration(150, {10, 18}, {6, 18}); }
TEST(Search, MatchesEnumerationOnMiddleSizes) { ExpectEnumeration(150, {25, 40}, {4, 5}); }
TEST(Search, MatchesEnumerationOnLargerGraphs) { ExpectEnumeration(150, {60, 150}, {2, 3}); }

TEST(Search, MatchesExactArithmeticOnAwkwardProblemsOfEveryKind) {
  using Units = AwkwardProblem::Units;
  for (uint64_t seed = 0; seed < 4000; ++seed) {
    Random random({seed});
    const Vertex n = 1 + random.Below(9);
    const AwkwardProblem known(n, random);
    const uint32_t start = random.Below(1 << n);
    const Sides sides = SidesFromBits(start, n);
    const int k = 1 + random.Below(n);
    const Query query = {&known.problem(), sides, k, random.Below(2) == 1, {}, seed % 2 == 1};
    std::vector<Units> values(n, -(Units{1} << 120));
    for (uint32_t set = 1; set < 1u << n; ++set) {
      if (std::popcount(set) > k || (query.exactly && std::popcount(set) < k)) continue;
      const Units value = known.Merit(SidesFromBits(start ^ set, n)) - known.Merit(sides);
      for (Vertex v = 0; v < n; ++v) {
        if (set >> v & 1) values[v] = std::max(values[v], value);
      }
    }
    const Units best = std::ranges::max(values);
    Label label;
    ASSERT_EQ(FindLabel(query, &label), absl::OkStatus()) << seed;
    ASSERT_DOUBLE_EQ(label.improvement, known.ToDouble(best)) << seed;
    for (Vertex v = 0; v < n; ++v) {
      ASSERT_EQ(std::ranges::count(label.first_moves, v), values[v] == best) << seed;
      if (!query.with_move_values) continue;
      ASSERT_DOUBLE_EQ(label.move_values[v], known.ToDouble(values[v])) << seed;
    }
    Sides after = sides;
    for (const Vertex v : label.trajectory) after[v] ^= 1;
    ASSERT_TRUE(known.Merit(after) - known.Merit(sides) == best) << seed;
  }
}

TEST(Search, TiesWhatIsEqualAndRefusesWhatItCannotTellApart) {
  const auto first_moves = [](std::vector<Edge> edges) -> absl::StatusOr<std::vector<Vertex>> {
    Label label;
    const absl::Status status = FindLabel(State{Graph(9, edges), Sides(9)}.query(), &label);
    if (!status.ok()) return status;
    return label.first_moves;
  };
  EXPECT_THAT(*first_moves({{0, 1, 0.1}, {0, 2, 0.2}, {3, 4, 0.3}, {7, 8, -1e10}}),
              ElementsAre(0, 3, 4));
  EXPECT_THAT(*first_moves({{0, 1, 0.1 + 0.2}, {3, 4, 0.3}}), ElementsAre(0, 1, 3, 4));
  EXPECT_THAT(*first_moves({{0, 1, 0.5}, {3, 4, 0.49}, {7, 8, -1e200}}), ElementsAre(0, 1));
  EXPECT_THAT(first_moves({{0, 1, 1e200}, {1, 2, 1e-200}}).status().ToString(),
              HasSubstr("cannot be resolved"));
}

// Holds `solve` to the dense kernel, on sizes that are too slow for the judge.
template <typename Solve>
void ExpectDenseAnswers(const State& state, Solve solve) {
  search::FixedPointState fixed;
  fixed.Load(state.query());
  const search::Subproblem<Value>& problem = fixed.subproblem();
  const search::Scale<Value> scale = problem.scale;
  if (problem.k < 2) return;
  search::BestSets<Value> expected, answer;
  search::DenseKernel().Solve(problem, &expected);
  solve(problem, search::Goal::kMoveValues, -scale.magnitude, &answer);
  ASSERT_EQ(answer.values, expected.values);
  solve(problem, search::Goal::kFirstMoves, expected.best, &answer);
  ASSERT_EQ(answer.best, expected.best);
  const Value least = expected.best - scale.tolerance;
  for (size_t v = 0; v < problem.vertices(); ++v) {
    ASSERT_EQ(answer.values[v] >= least, expected.values[v] >= least) << v;
  }
  for (const Vertex v : answer.set) ASSERT_EQ(expected.values[v], expected.best);
}

// With no shortlist, in any order, and with good and bad hints.
TEST(BranchAndBound, MatchesTheDenseKernel) {
  search::BranchAndBound<Value> branching;
  for (uint64_t i = 0; i < 3000; ++i) {
    Random random({i});
    const auto solve = [&](const auto& problem, auto goal, auto least, auto* answer) {
      ASSERT_TRUE(branching.Solve(problem, goal, least, random.Pick(problem.gains), {}, answer));
    };
    ASSERT_NO_FATAL_FAILURE(ExpectDenseAnswers(RandomState({5, 36}, {2, 6}, random), solve)) << i;
  }
}

// Any vertices may be treated as hubs.
TEST(Hubs, MatchTheDenseKernel) {
  for (uint64_t i = 0; i < 1000; ++i) {
    Random random({i});
    const std::vector<Vertex> hubs = {0, 3, 1};
    const auto solve = [&](const auto& problem, auto goal, auto least, auto* answer) {
      ASSERT_TRUE(
          search::SolveAroundHubs<Value>(problem, {hubs.data(), 1 + i % 3}, goal, least, {}, answer)
              .ok());
    };
    ASSERT_NO_FATAL_FAILURE(ExpectDenseAnswers(RandomState({20, 45}, {1, 5}, random), solve)) << i;
  }
}

TEST(Search, AWheelCostsAFewPassesOverItsEdges) {
  constexpr Vertex kRim = 20'000;
  std::vector<Edge> edges;
  for (Vertex v = 0; v < kRim; ++v) edges.insert(edges.end(), {{v, kRim}, {v, (v + 1) % kRim}});
  State state{Graph(kRim + 1, edges), Sides(kRim + 1), 6};
  for (Vertex v = 0; v < kRim; v += 2) state.sides[v] = 1;
  Label label;
  int checks = 0;
  ASSERT_TRUE(FindLabel(state.query(true), &label, [&] { return ++checks > 2000; }).ok());
  EXPECT_THAT(label.first_moves, ElementsAre(kRim));
  EXPECT_EQ(label.improvement, 0);
  // Flipping it loses two edges of the rim and cuts its spoke.
  EXPECT_EQ(label.move_values[1], -1);
}

TEST(Search, IsTheSameOnEveryVectorTarget) {
  std::vector<std::vector<Label>> runs;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<Label>& labels = runs.emplace_back(500);
    for (uint64_t i = 0; i < labels.size(); ++i) {
      Random random({i});
      const State state = RandomState({2, 70}, {1, 4}, random);
      ASSERT_TRUE(FindLabel(state.query(i % 2), &labels[i]).ok());
    }
    EXPECT_TRUE(labels == runs[0]) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Search, LandscapesMayStartAnywhereInTheirArrays) {
  // The path 0 - 1 - 2 with weights 0.1 + 0.2 and 0.3, all on one side, after another's entries.
  const double first = 0.1 + 0.2;
  const std::vector<double> gains = {first, -1, 0.3};
  const std::vector<uint32_t> offsets = {2, 3, 5, 6};
  const std::vector<Vertex> neighbors = {9, 9, 1, 0, 2, 1};
  const std::vector<double> couplings = {1e30, 1e30, first, first, 0.3, 0.3};
  Label label;
  ASSERT_TRUE(FindLabel({gains, offsets, neighbors, couplings}, 1, false, &label).ok());
  EXPECT_THAT(label.first_moves, ElementsAre(0, 2));
  ASSERT_TRUE(FindLabel({gains, offsets, neighbors, couplings}, 2, false, &label).ok());
  EXPECT_THAT(label.trajectory, ElementsAre(0, 2));
  EXPECT_NEAR(label.improvement, 0.6, 1e-15);
}

TEST(Search, ScalingTheWeightsChangesNoLabel) {
  for (uint64_t i = 0; i < 200; ++i) {
    Random random({i});
    State state = RandomState({5, 200}, {1, 4}, random);
    const Graph whole = Reweighted(state.graph, [&](double) { return 1.0 + random.Below(3); });
    Label expected, label;
    state.graph = whole;
    ASSERT_TRUE(FindLabel(state.query(), &expected).ok());
    for (const double factor : {1e-300, 1e-12, 0.1, 1e6, 1e20 / 3, 1e290}) {
      state.graph = Reweighted(whole, [&](double weight) { return weight * factor; });
      ASSERT_TRUE(FindLabel(state.query(), &label).ok());
      ASSERT_EQ(label.first_moves, expected.first_moves) << i << " " << factor;
      ASSERT_NEAR(label.improvement / factor, expected.improvement, 1e-9);
    }
  }
}

TEST(Search, WholeSumsPastTheReachOfADoubleAreExact) {
  // Vertex 0 gains 2^54 + 1, and vertex 4 gains 2^54.
  const std::vector<Edge> edges = {
      {0, 1, 0x1p53}, {0, 2, 0x1p53}, {0, 3, 1}, {4, 5, 0x1p53}, {4, 6, 0x1p53}};
  const State state{Graph(7, edges), Sides(7)};
  Label label;
  ASSERT_TRUE(FindLabel(state.query(), &label).ok());
  EXPECT_THAT(label.first_moves, ElementsAre(0));
}

TEST(Search, AllTiedVerticesAreAllFirstMoves) {
  for (const bool exactly : {false, true}) {
    const State state{Graph(100'000, {}), Sides(100'000), 8, exactly};
    Label label;
    ASSERT_TRUE(FindLabel(state.query(), &label).ok());
    EXPECT_EQ(label.improvement, 0);
    EXPECT_EQ(label.first_moves.size(), 100'000);
  }
}

TEST(Search, StopsWhenAskedAndWorksAfterwards) {
  Random random({1});
  State state{GenerateGraph({.nodes = {300}, .p = {0.5}}, random), RandomSides(300, random), 40};
  Label label, expected;
  int checks = 0;
  EXPECT_TRUE(absl::IsCancelled(FindLabel(state.query(), &label, [&] { return ++checks > 3; })));
  state.k = 5;
  ASSERT_TRUE(FindLabel(state.query(), &label).ok());
  ASSERT_TRUE(FindLabel(state.query(), &expected).ok());
  EXPECT_EQ(label, expected);
}

TEST(Search, NamesTheFieldOfABadQuery) {
  const auto error = [](const State& state) {
    Label label;
    const absl::Status status = FindLabel(state.query(), &label);
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    return std::string(status.message());
  };
  const std::vector<Edge> edges = {{0, 1}, {1, 2}};
  const Graph path(3, edges);
  EXPECT_THAT(error({}), HasSubstr("too few free vertices"));
  EXPECT_THAT(error({path, {0, 1}}), HasSubstr("sides: has 2 entries for 3"));
  EXPECT_THAT(error({path, {0, 1, 2}}), HasSubstr("neither 0 nor 1"));
  EXPECT_THAT(error({path, {0, 1, 0}, 0}), HasSubstr("k: must be from 1"));
  EXPECT_THAT(error({path, {0, 1, 0}, 65}), HasSubstr("k: must be from 1"));
  EXPECT_THAT(error({path, {0, 1, 0}, 1, false, {3}}), HasSubstr("frozen: vertex 3"));
  EXPECT_THAT(error({path, {0, 1, 0}, 3, true, {1}}), HasSubstr("too few free vertices"));
  EXPECT_THAT(error({path, {0, 1, 0}, 1, false, {0, 1, 2}}), HasSubstr("too few free vertices"));
}

}  // namespace
}  // namespace kstep
