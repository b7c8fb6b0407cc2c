#include "common/wire/states.h"

#include <cmath>
#include <functional>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

States SomeStates() {
  Random random({1});
  States states;
  for (int i = 0; i < 30; ++i) {
    const Graph graph =
        GenerateGraph({.nodes = {4, 30}, .weights = {{Weights::kGaussian}}}, random);
    states.Add(Problem(graph), RandomSides(graph.vertices(), random), std::vector<Vertex>{1},
               1 + i % 3);
  }
  return states;
}

TEST(WireStates, AppendWhatWasSent) {
  const States sent = SomeStates();
  v1::States proto;
  ToProto(sent, &proto);
  States expected = sent, received = sent;
  for (size_t i = 0; i < sent.size(); ++i) expected.Add(sent, i);
  ASSERT_TRUE(Check(proto).ok());
  AppendFromProto(proto, &received);
  EXPECT_EQ(received.starts, expected.starts);
  EXPECT_EQ(received.steps_left, expected.steps_left);
  EXPECT_EQ(received.gains, expected.gains);
  EXPECT_EQ(received.offsets, expected.offsets);
  EXPECT_EQ(received.neighbors, expected.neighbors);
  EXPECT_EQ(received.couplings, expected.couplings);
  EXPECT_EQ(received.scales.back().typical, expected.scales.back().typical);
}

TEST(WireStates, RefuseWhatIsMalformed) {
  const std::function<void(v1::States&)> faults[] = {
      [](auto& p) { p.add_gains(0); },
      [](auto& p) { p.set_steps_left(0, 0); },
      [](auto& p) { p.set_steps_left(0, 40); },
      [](auto& p) { p.set_couplings(0, NAN); },
      [](auto& p) { p.set_typical_weights(0, 0); },
      [](auto& p) { p.set_v(0, p.u(0)); },
      [](auto& p) { p.set_v(0, p.gains_size() - 1); },
      [](auto& p) { p.set_u(p.u_size() - 1, 1 << 30); },
      [](auto& p) { p.set_u(1, p.u(0)), p.set_v(1, p.v(0)); }};
  for (const auto& fault : faults) {
    v1::States proto;
    ToProto(SomeStates(), &proto);
    fault(proto);
    States states;
    EXPECT_TRUE(absl::IsInvalidArgument(Check(proto))) << &fault - faults;
  }
}

}  // namespace
}  // namespace kstep
