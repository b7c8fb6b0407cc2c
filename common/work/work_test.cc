#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "common/evaluation/labels.h"
#include "common/graph/cut.h"
#include "common/policy/highway_network.h"
#include "common/wire/states.h"
#include "common/work/episodes.h"
#include "common/work/losses.h"
#include "common/work/task.h"
#include "gmock/gmock.h"

namespace kstep {
namespace {

std::vector<float> SomeWeights() { return *MakeTask({}, {})->InitialWeights(); }

ActorOutput Act(const Settings& settings, UnitId unit = {}) {
  return *MakeTask(settings, {})->Act(unit, SomeWeights());
}

States Decode(const v1::States& proto) {
  States states;
  EXPECT_TRUE(Check(proto).ok());
  AppendFromProto(proto, &states);
  return states;
}

TEST(Episodes, ReturnsEqualTheCutsRecomputedFromTheFlips) {
  Random random({2});
  const Graph graph = GenerateGraph({.p = {0.4}, .weights = {{Weights::kGaussian}}}, random);
  const Sides start = RandomSides(graph.vertices(), random);
  for (const bool exactly : {false, true}) {
    States starts;
    starts.Add(Problem(graph), start, {}, 4);
    const Episodes played =
        *Play({HighwayNetwork(Settings().shape()), SomeWeights()}, starts, 50, exactly, random);
    for (const Episode& episode : played.episodes) {
      std::vector<Vertex> free(graph.vertices());
      std::iota(free.begin(), free.end(), 0);
      Sides sides = start;
      std::vector<double> improvements;
      for (const auto [state, row] : episode.moves) {
        sides[free[row]] ^= 1;
        free.erase(free.begin() + row);
        improvements.push_back(CutValue(graph, sides) - CutValue(graph, start));
      }
      ASSERT_EQ(improvements.size(), 4);
      EXPECT_NEAR(episode.result * ScaleOf(Problem(graph)).typical,
                  exactly ? improvements.back() : std::ranges::max(improvements), 1e-9);
    }
  }
}

// Holds a loss to its definition on the probabilities, and its derivatives to finite differences.
void ExpectLoss(auto loss, auto definition) {
  Random random({3});
  const auto defined = [&](const std::vector<float>& scores) {
    std::vector<double> p;
    for (const double score : scores) p.push_back(std::exp(score));
    const double total = std::accumulate(p.begin(), p.end(), 0.0);
    for (double& each : p) each /= total;
    return definition(p);
  };
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<float> scores(4);
    for (float& score : scores) score = random.Gaussian();
    std::vector<float> slopes = scores;
    EXPECT_NEAR(loss(slopes), defined(scores), 1e-5);
    for (size_t v = 0; v < scores.size(); ++v) {
      std::vector<float> above = scores;
      above[v] += 1e-5;
      EXPECT_NEAR(slopes[v], (defined(above) - defined(scores)) / (above[v] - scores[v]), 1e-3);
    }
  }
}

TEST(Losses, ImitationIsMinusTheLogOfTheLabelsProbability) {
  const std::vector<uint8_t> optimal = {1, 0, 1, 0};
  ExpectLoss([&](std::span<float> scores) { return ImitationLoss(optimal, scores); },
             [](const std::vector<double>& p) { return -std::log(p[0] + p[2]); });
  std::vector<float> far = {-500, 500, -501, 0};
  EXPECT_NEAR(ImitationLoss(optimal, far), 1000 - std::log1p(std::exp(-1)), 1e-3);
}

TEST(Losses, ReinforcementIsTheClippedSurrogate) {
  const std::vector<PlayedMove> moves = {{0, 0.25, 2}, {1, 0.3, -1}, {0, 0.25, -0.5}};
  ExpectLoss([&](std::span<float> scores) { return ReinforcementLoss(moves, 0.2, scores); },
             [&](const std::vector<double>& p) {
               double loss = 0;
               for (const auto [row, probability, advantage] : moves) {
                 const double r = p[row] / probability;
                 loss -= std::min(r * advantage, std::clamp(r, 0.8, 1.2) * advantage);
               }
               return loss;
             });
}

void ExpectFiniteDifferences(const Task& task, const v1::Shard& shard,
                             const std::vector<float>& start) {
  const v1::ShardGradient at = *task.Differentiate(shard, start);
  double squares = 0;
  for (const double slope : at.gradient()) squares += slope * slope;
  const auto loss_after = [&](double step) {
    std::vector<float> weights = start;
    for (int i = 0; i < at.gradient_size(); ++i) weights[i] += step * at.gradient(i);
    return task.Differentiate(shard, weights)->loss();
  };
  const double step = 1e-3 / std::sqrt(squares);
  EXPECT_NEAR((loss_after(step) - loss_after(-step)) / (2 * step), squares, 0.02 * squares);
}

TEST(LookaheadTask, AShardsGradientIsThatOfItsLoss) {
  Settings settings;
  settings.weights = {{Weights::kGaussian}}, settings.screen = 1, settings.clip = 100;
  const auto task = MakeTask(settings, {});
  v1::Shard shards[2];
  for (const int index : {0, 1}) {
    const ActorOutput output = Act(settings, {0, index});
    *shards[0].add_rollouts() = output.rollouts;
    *shards[1].add_labelled() = *Screen(*output.candidates);
  }
  for (const v1::Shard& shard : shards) ExpectFiniteDifferences(*task, shard, SomeWeights());
}

Settings WalkSettings() {
  return *FromText({{"policy", "walk"},
                    {"balance", "normalized"},
                    {"nodes", "60"},
                    {"flips", "20"},
                    {"unit_runs", "8"}});
}

TEST(WalkTask, ImitationsGradientIsThatOfItsLoss) {
  const auto task = MakeTask(WalkSettings(), {});
  std::vector<float> weights = *task->InitialWeights();
  for (Random random({1}); float& weight : weights)
    weight += static_cast<float>(0.03 * random.Gaussian());
  v1::Shard shard;
  *shard.add_labelled() = *Screen(*task->Act({}, weights)->candidates);
  ExpectFiniteDifferences(*task, shard, weights);
}

TEST(WalkTask, RefusesLabelsWhoseInputsDoNotFit) {
  const auto task = MakeTask(WalkSettings(), {});
  const ActorOutput output = *task->Act({}, *task->InitialWeights());
  EXPECT_TRUE(task->Check(output.rollouts).ok());
  v1::LabelledStates labelled = *Screen(*output.candidates);
  EXPECT_TRUE(task->Check(labelled).ok());
  labelled.mutable_inputs(0)->set_values(0, NAN);
  EXPECT_FALSE(task->Check(labelled).ok());
  labelled.mutable_inputs()->DeleteSubrange(0, 1);
  EXPECT_FALSE(task->Check(labelled).ok());
}

TEST(LookaheadTask, AUnitDependsOnItsIdAlone) {
  const auto bytes = [](UnitId unit) { return Act({}, unit).candidates->SerializeAsString(); };
  EXPECT_EQ(bytes({3, 1}), bytes({3, 1}));
  EXPECT_NE(bytes({3, 1}), bytes({1, 3}));
}

TEST(LookaheadTask, CandidatesCoverEveryStepWithTheFlipsSoFarFrozen) {
  const States states = Decode(Act({}).candidates->states());
  std::set<std::pair<int, int>> seen;
  for (size_t i = 0; i < states.size(); ++i) seen.emplace(states.steps_left[i], states.rows(i));
  EXPECT_THAT(seen, testing::IsSupersetOf({std::pair(3, 20), {2, 19}, {1, 18}, {2, 20}}));
}

TEST(LookaheadTask, LimitsOnLabelsHold) {
  Settings settings;
  settings.label_k = 2, settings.label_nodes = 10, settings.label_budget = 5;
  std::set<std::vector<double>> distinct;
  for (const int update : {0, 1}) {
    const States states = Decode(Act(settings, {update}).candidates->states());
    for (size_t i = 0; i < states.size(); ++i) {
      EXPECT_LE(states.steps_left[i], 2);
      EXPECT_EQ(states.rows(i), 10);
      distinct.emplace(states.Of(i, states.gains).begin(), states.Of(i, states.gains).end());
    }
  }
  EXPECT_EQ(distinct.size(), 5);
}

TEST(LookaheadTask, AcceptsItsOwnOutputAndRefusesItOnceChanged) {
  const auto task = MakeTask({}, {});
  ActorOutput output = Act({});
  v1::LabelledStates labelled = *Screen(*output.candidates);
  EXPECT_TRUE(task->Check(output.rollouts).ok());
  EXPECT_TRUE(task->Check(labelled).ok());
  output.rollouts.mutable_moves()->set_rows(0, 1 << 30);
  std::fill_n(labelled.mutable_optimal()->begin(), 20, 0);
  EXPECT_FALSE(task->Check(output.rollouts).ok());
  EXPECT_FALSE(task->Check(labelled).ok());
}

TEST(Screen, KeepsTheStateThatThePolicyGetsWrong) {
  // Vertices 0 and 1 are the best flips of both states; their gains tell the states apart.
  States states;
  for (const double weight : {1, 2}) {
    states.Add(Problem(Graph(3, std::vector<Edge>{{0, 1, weight}})), Sides(3), {}, 1);
  }
  v1::Candidates candidates;
  ToProto(states, candidates.mutable_states());
  for (const float p : {0.5, 0.4, 0.1, 0.1, 0.1, 0.8}) candidates.add_probabilities(p);
  candidates.set_keep(1);
  EXPECT_THAT(Screen(candidates)->states().gains(), testing::ElementsAre(2, 2, 0));
  EXPECT_THAT(Screen(candidates)->optimal(), testing::ElementsAre(1, 1, 0));

  std::set<std::string> drawn;
  for (int seed = 0; seed < 20; ++seed) {
    candidates.set_one_member_seed(seed);
    drawn.insert(Screen(candidates)->optimal());
  }
  EXPECT_EQ(drawn, (std::set{std::string{1, 0, 0}, std::string{0, 1, 0}}));
  candidates.set_keep(3);
  EXPECT_FALSE(Screen(candidates).ok());
}

}  // namespace
}  // namespace kstep
