// The kernel beside a list of every move, and beside values that are added up afresh.
#include "common/walk/walk.h"

#include "common/graph/cut.h"
#include "common/walk/moves.h"
#include "common/walk/policy.h"
#include "common/walk/tabu.h"
#include "common/walk/testing.h"
#include "gtest/gtest.h"
#include "hwy/highway.h"

namespace kstep {
namespace {

struct Case {
  const char* type;
  int nodes;
  bool uses_tree;
};

constexpr WalkRule kRule = {7, 2, 0, 0.1f, 0.2f, 0.1f, -0.2f, 0.1f, 0.3f, 0.2f, 0.5f, 0.05f};

bool GoOn(int) { return true; }

class EveryLayout : public testing::TestWithParam<Case> {
 protected:
  EveryLayout() {
    walk_.StartAtRandom(random_);
    walk_.Settle(GoOn);
  }

  Sides After(Sides sides, const Move& move) const {
    for (const auto [slot, sign] : move.flips()) {
      if (walked_.vertices[slot] != WalkGraph::kNoVertex) sides[walked_.vertices[slot]] ^= 1;
    }
    return sides;
  }

  Random random_ = Random({1});
  const Graph graph_ = Shuffled(GetParam().type, GetParam().nodes, 2).graph();
  const WalkGraph walked_ = WalkGraph(graph_, FindGroups(graph_));
  Walk walk_ = Walk(walked_);
};

TEST_P(EveryLayout, TheKernelTakesTheBestOfTheAllowedMoves) {
  EXPECT_EQ(walked_.uses_tree, GetParam().uses_tree);
  int checked = 0;
  for (int step = 0; step < 400; ++step) {
    if (step % 50 == 0) walk_.Adopt(kRule);
    const std::vector<Move> moves = AllowedMoves(walk_);
    const Sides before = walk_.Present();
    WalkState after = walk_.state();
    MakeMoves(walked_, 1, after);
    float best = kBarred, taken = kBarred;
    for (const Move& move : moves) {
      best = std::max(best, move.terms.Score(kRule));
      if (std::ranges::all_of(move.flips(), [&](Move::Flip flip) {
            return after.on[flip.slot] == (flip.sign > 0);
          }))
        taken = move.terms.Score(kRule);
    }
    // The move that was taken may have been released only in that step, and is then better still.
    if (taken > kBarred) {
      EXPECT_NEAR(taken, best, 1e-3) << step;
      ++checked;
    }
    walk_.Step();
    EXPECT_NE(walk_.Present(), before);
  }
  EXPECT_GT(checked, 100);
}

TEST_P(EveryLayout, GainsAndTheBestAnswerAreThoseOfTheGraph) {
  const Sides start = walk_.Present();
  const double start_value = walk_.state().value();
  const std::vector<Move> moves = AllowedMoves(walk_);
  for (size_t i = 0; i < moves.size(); i += 1 + moves.size() / 40)
    EXPECT_NEAR(moves[i].gain / walked_.scale, Lead(graph_, After(start, moves[i]), start), 0.1);
  double highest = Lead(graph_, walk_.Best(), start);
  walk_.Adopt(kRule);
  for (SlotIndex step = 0; step < 2 * walked_.slots(); ++step) {
    walk_.Step();
    highest = std::max(highest, (walk_.state().value() - start_value) / walked_.scale);
  }
  EXPECT_NEAR((walk_.state().value() - start_value) / walked_.scale,
              Lead(graph_, walk_.Present(), start), 0.1);
  EXPECT_NEAR(Lead(graph_, walk_.Best(), start), highest, 0.1);
}

TEST_P(EveryLayout, TheOraclesCouplingsGiveTheGainOfTwoMoves) {
  std::vector<Move> moves = AllowedMoves(walk_);
  random_.Shuffle(moves);
  moves.resize(12);
  States states;
  AddMoves(walk_, moves, 2, states);
  const Sides start = walk_.Present();
  for (size_t i = 0; i < moves.size(); ++i) {
    for (uint32_t arc = states.offsets[i]; arc < states.offsets[i + 1]; ++arc) {
      const Vertex j = states.neighbors[arc];
      const double both = states.gains[i] + states.gains[j] - 2 * states.couplings[arc];
      if (states.couplings[arc] == std::ranges::max(states.couplings) && !walked_.groups.empty())
        continue;
      EXPECT_NEAR(both / walked_.scale,
                  Lead(graph_, After(After(start, moves[i]), moves[j]), start), 0.1);
    }
  }
}

TEST_P(EveryLayout, AStartThatMeetsTheConstraintsIsKept) {
  const Sides sides = walk_.Best();
  walk_.StartAt(sides, random_);
  EXPECT_EQ(walk_.Present(), sides);
}

TEST_P(EveryLayout, EveryProcessorWalksAlike) {
  std::vector<float> weights(WalkShape::kParameters);
  for (float& weight : weights) weight = static_cast<float>(0.05 * random_.Gaussian());
  const auto run = [&] {
    Walk own = walk_;
    own.Run(WalkPolicy(weights), 3000, GoOn);
    own.Run(TabuRule, 3000, GoOn);
    return std::pair(own.Present(), own.Best());
  };
  const auto expected = run();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(run(), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

INSTANTIATE_TEST_SUITE_P(Walk, EveryLayout,
                         testing::Values(Case{"qubo", 50, false}, Case{"maxcut", 300, false},
                                         Case{"independent_set", 5000, true},
                                         Case{"satisfaction", 150, false},
                                         Case{"colouring", 1500, true}, Case{"tour", 324, false},
                                         Case{"assignment", 256, false},
                                         Case{"portfolio", 90, false}, Case{"knapsack", 90, false}),
                         [](const auto& info) { return std::string(info.param.type); });

TEST(WalkPass, AnyWeightsGiveAFiniteRule) {
  WalkInputs inputs;
  inputs.fill(1);
  for (const float weight : {1e30f, -1e30f}) {
    const std::vector<float> weights(WalkShape::kParameters, weight);
    const WalkRule rule = WalkPass(weights, inputs).rule();
    EXPECT_GT(rule.noise, 0);
    EXPECT_LE(rule.fade, 1);
    EXPECT_TRUE(
        std::isfinite(rule.tenure_off + rule.wear + rule.side + rule.trend + rule.stiffness));
  }
}

}  // namespace
}  // namespace kstep
