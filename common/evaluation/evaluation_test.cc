#include "common/evaluation/accuracy.h"
#include "common/evaluation/draw.h"
#include "common/evaluation/labels.h"
#include "common/graph/cut.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

States Draw(StateKind kind, int count, Random& random) {
  States states;
  for (int i = 0; i < count; ++i) {
    const Problem problem(GenerateGraph({}, random));
    states.Add(problem, DrawSides(problem, kind, random), {}, 3);
  }
  return states;
}

TEST(Draw, NoFlipImprovesALocalOptimum) {
  Random random({1});
  for (int trial = 0; trial < 200; ++trial) {
    const Graph graph = GenerateGraph(
        {.nodes = {1, 300}, .weights = {{Weights::kUnit, Weights::kHeavyTailed}}}, random);
    const Sides sides = DrawSides(Problem(graph), StateKind::kLocal, random);
    for (Vertex v = 0; v < graph.vertices(); ++v) ASSERT_LE(Gain(graph, sides, v), 1e-6);
  }
}

// An independent PyTorch implementation of the task gives greedy 92% and about 77%.
TEST(Accuracy, GreedyScoresWhatIsKnownAndTheLabelsScoreAll) {
  Random random({2});
  AccuracyReport report;
  for (const StateKind kind : {StateKind::kRandom, StateKind::kLocal}) {
    const States states = Draw(kind, 20000, random);
    const Labels labels = *LabelStates(states, false);
    const std::vector<float> scores(labels.optimal.begin(), labels.optimal.end());
    report += Judge<float>(states, labels, scores, kind, random);
  }
  EXPECT_NEAR(report.random.greedy.share(), 0.92, 0.01);
  EXPECT_NEAR(report.local.greedy.share(), 0.77, 0.015);
  EXPECT_EQ(report.random.policy.share(), 1);
  EXPECT_EQ(report.greedy_wrong.policy.share(), 1);
  EXPECT_EQ(report.greedy_wrong.greedy.states,
            40000 - report.random.greedy.correct - report.local.greedy.correct);
  EXPECT_GT(report.improvable.policy.states, 0);
}

TEST(Accuracy, TiedScoresEarnOnlyTheirShare) {
  Random random({3});
  // Vertices 0 and 1 of 8 are the only ones that gain.
  const Problem problem(Graph(8, std::vector<Edge>{{0, 1}}));
  States states;
  for (int i = 0; i < 4000; ++i) states.Add(problem, Sides(8), {}, 1);
  const AccuracyReport report =
      Judge<float>(states, *LabelStates(states, false), std::vector<float>(states.rows()),
                   StateKind::kMixed, random);
  EXPECT_NEAR(report.random.policy.share(), 0.25, 0.025);
}

TEST(Accuracy, IntervalIsWilsons) {
  const Range<double> interval = Tally{81, 263}.Interval();
  EXPECT_NEAR(interval.low, 0.2553, 1e-4);
  EXPECT_NEAR(interval.high, 0.3662, 1e-4);
}

TEST(Comparison, ThePairedIntervalCoversTheTrueLeadAsOftenAsItSays) {
  Random random({4});
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Comparison paired = {.policy = {.states = 500}};
    for (int state = 0; state < 500; ++state) {
      const double draw = random.Uniform();
      paired.wins += draw < 0.05;
      paired.losses += draw > 0.98;
    }
    covered += paired.LeadInterval().low <= 0.03 && 0.03 <= paired.LeadInterval().high;
  }
  EXPECT_NEAR(covered, 1900, 40);
}

}  // namespace
}  // namespace kstep
