#include "learner/cluster/exchange.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "common/process/queue.h"
#include "google/protobuf/unknown_field_set.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using std::chrono::milliseconds;

// The exchange never looks inside a part, so a number in an unknown field will do.
template <typename Part>
Part Marked(uint64_t mark) {
  Part part;
  Part::GetReflection()->MutableUnknownFields(&part)->AddVarint(1000, mark);
  return part;
}

uint64_t MarkOf(const google::protobuf::Message& part) {
  return part.GetReflection()->GetUnknownFields(part).field(0).varint();
}

SharedWeights WeightsOf(int64_t update) { return std::make_shared<std::vector<float>>(1, update); }

v1::ShardGradient GradientOf(float value) {
  v1::ShardGradient shard;
  shard.add_gradient(value);
  shard.set_terms(1);
  return shard;
}

class ExchangeTest : public testing::Test {
 protected:
  // Three units in two shards for each stream.
  static constexpr BatchShape kShape = {3, 2, true, 1};

  Exchange::SendOrder Into(std::vector<Order>& orders) {
    return [&](const Order& order) { orders.push_back(order); };
  }

  // Time passes by 1 ms at each look.
  std::atomic<int64_t> looks_ = 0;
  Exchange exchange_{kShape, [this] { return Time(milliseconds(++looks_)); }};
  std::vector<Order> units_, shards_;
};

TEST(ShardSum, AddsInTheOrderOfTheIndicesWhateverTheOrderOfArrival) {
  // Their sum in floats is 1 in this order, and 0 or 2 in most others.
  const float values[] = {1, 1e8, -1e8, 1};
  std::array order = {0, 1, 2, 3};
  do {
    ShardSum sum({.units = 4, .parameters = 1});
    for (const int i : order) {
      EXPECT_FALSE(sum.whole());
      sum.Add(i, GradientOf(values[i]));
      sum.Add(i, GradientOf(1000));
    }
    ASSERT_TRUE(sum.whole());
    EXPECT_EQ(std::move(sum).Take().reinforcement.gradient[0], 0.25);
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(ExchangeTest, WeightsGoOnceToEachActorAndShardsHoldTheirUnitsInOrder) {
  const WorkerId actor = exchange_.AddActor(8, Into(units_));
  exchange_.AddOracle(1, "oracle:1");
  exchange_.AddGradientWorker(4, Into(shards_));
  exchange_.Open(40, WeightsOf(40));
  exchange_.Open(41, WeightsOf(41));
  exchange_.Differentiate(WeightsOf(42));
  ASSERT_EQ(units_.size(), 6);
  for (const Order& order : units_) {
    EXPECT_EQ(order.weights != nullptr, order.unit.index == 0);
    EXPECT_EQ(order.oldest_update, 40);
  }
  for (const int i : {2, 1, 0, 3, 4}) {
    exchange_.Deliver(actor, units_[i].lease, Marked<v1::Rollouts>(i), 0.5);
  }
  ASSERT_EQ(shards_.size(), 2);
  EXPECT_EQ(shards_[0].weights->front(), 42);
  EXPECT_EQ(MarkOf(shards_[0].shard->rollouts(0)), 2);
  for (const int i : {0, 1}) EXPECT_EQ(MarkOf(shards_[1].shard->rollouts(i)), i);
  EXPECT_EQ(exchange_.stats().actors.seconds, 2.5);
}

TEST_F(ExchangeTest, WaitingIsBlamedOnWhatIsMissing) {
  const WorkerId actor = exchange_.AddActor(3, Into(units_));
  exchange_.AddOracle(1, "oracle:1");
  exchange_.Open(0, WeightsOf(0));
  exchange_.Differentiate(WeightsOf(0));
  const auto waited_for = [&] {
    const ClusterStats before = exchange_.stats();
    EXPECT_FALSE(exchange_.Await({}, {})->has_value());
    const ClusterStats after = exchange_.stats();
    return std::array{after.actors.wait_seconds > before.actors.wait_seconds,
                      after.oracles.wait_seconds > before.oracles.wait_seconds,
                      after.gradients.wait_seconds > before.gradients.wait_seconds};
  };
  EXPECT_EQ(waited_for(), (std::array{true, false, false}));
  for (int i = 0; i < 3; ++i) exchange_.Deliver(actor, units_[i].lease, v1::Rollouts(), 0);
  EXPECT_EQ(waited_for(), (std::array{false, true, false}));
  for (int i = 0; i < 3; ++i) exchange_.Deliver(units_[i].lease, v1::LabelledStates(), 0);
  EXPECT_EQ(waited_for(), (std::array{false, false, true}));
}

TEST_F(ExchangeTest, AStopOrAnErrorEndsTheWait) {
  exchange_.Open(0, WeightsOf(0));
  exchange_.Differentiate(WeightsOf(0));
  std::stop_source stop;
  const std::jthread stopper([&] { stop.request_stop(); });
  EXPECT_TRUE(absl::IsCancelled(exchange_.Await(std::chrono::hours(1), stop.get_token()).status()));
  const std::jthread aborter([&] { exchange_.Abort(absl::AbortedError("why")); });
  EXPECT_EQ(exchange_.Await(std::chrono::hours(1), {}).status().message(), "why");
}

TEST(Limit, IsTheBusiestRole) {
  const auto limit = [](const ClusterStats& stats, double evaluation = 0) {
    return DescribeLimit({}, stats, 10, evaluation);
  };
  const RoleStats busy = {1, 4, 39, 9}, idle = {1, 4, 10, 0};
  EXPECT_TRUE(limit({busy, idle, idle}).starts_with("the actors"));
  EXPECT_TRUE(limit({idle, busy, idle}).starts_with("the oracles"));
  EXPECT_TRUE(limit({idle, idle, busy}).starts_with("gradients"));
  EXPECT_TRUE(limit({idle, idle, idle}).starts_with("the update"));
  EXPECT_TRUE(limit({idle, idle, idle}, 5).starts_with("evaluation"));
  EXPECT_TRUE(limit({{1, 4, 10, 9}, idle, idle}).starts_with("too little work"));
}

// An actor with an oracle of its own. At random they lose a unit, ignore one, answer twice or
// leave.
void WorkUnreliably(Exchange& exchange, int seed, const std::stop_token& stop) {
  std::mt19937 random(seed);
  while (!stop.stop_requested()) {
    Queue<Order> orders(1000);
    const std::stop_callback close(stop, [&] { orders.Close(); });
    const WorkerId oracle = exchange.AddOracle(1, "");
    const WorkerId actor = exchange.AddActor(2, [&](const Order& order) { orders.Push(order); });
    std::map<int64_t, SharedWeights> weights;
    bool ignored_one = false;
    while (const std::optional<Order> order = orders.Pop()) {
      if (order->weights) weights[order->unit.update] = order->weights;
      std::erase_if(weights, [&](const auto& kept) { return kept.first < order->oldest_update; });
      const uint64_t mark = weights.at(order->unit.update)->front() * 10 + order->unit.index;
      const int fate = random() % 40;
      if (fate == 0) break;
      if (fate == 1) exchange.Lost(actor, order->lease);
      if (fate == 1 || (fate == 2 && !std::exchange(ignored_one, true))) continue;
      for (int copy = 0; copy < (fate == 3 ? 2 : 1); ++copy) {
        exchange.Deliver(order->lease, Marked<v1::LabelledStates>(mark), 0);
        exchange.Deliver(actor, order->lease, Marked<v1::Rollouts>(mark), 0);
      }
    }
    exchange.Remove(actor);
    exchange.Remove(oracle);
  }
}

// Its gradient is the sum of a shard's marks, each times the weight. At random it answers twice or
// leaves.
void DifferentiateUnreliably(Exchange& exchange, int seed, const std::stop_token& stop) {
  std::mt19937 random(seed);
  while (!stop.stop_requested()) {
    Queue<Order> orders(1000);
    const std::stop_callback close(stop, [&] { orders.Close(); });
    const WorkerId worker =
        exchange.AddGradientWorker(2, [&](const Order& order) { orders.Push(order); });
    SharedWeights weights;
    while (const std::optional<Order> order = orders.Pop()) {
      if (order->weights) weights = order->weights;
      float sum = 0;
      for (const auto& part : order->shard->rollouts()) sum += MarkOf(part) * weights->front();
      for (const auto& part : order->shard->labelled()) sum -= MarkOf(part) * weights->front();
      const int fate = random() % 40;
      if (fate == 0) break;
      for (int copy = 0; copy < (fate == 1 ? 2 : 1); ++copy) {
        exchange.Deliver(worker, order->lease, GradientOf(sum), 0);
      }
    }
    exchange.Remove(worker);
  }
}

TEST_F(ExchangeTest, UnreliableWorkersOnManyThreadsStillGiveEveryUnitOnce) {
  constexpr int kUpdates = 500;
  constexpr int kLag = 2;
  std::vector<std::jthread> workers;
  for (int seed = 0; seed < 6; ++seed) {
    workers.emplace_back([this, seed](const std::stop_token& stop) {
      (seed % 3 == 0 ? DifferentiateUnreliably : WorkUnreliably)(exchange_, seed, stop);
    });
  }
  for (int update = -kLag; update < kUpdates; ++update) {
    const int next = update + kLag;
    if (next < kUpdates) exchange_.Open(next, WeightsOf(next));
    if (update < 0) continue;
    exchange_.Differentiate(WeightsOf(1 + update % 7));
    std::optional<Losses> losses;
    while (!losses) losses = *exchange_.Await(std::chrono::microseconds(10), {});
    const float mean = (30 * update + 3) * (1 + update % 7) / 2.0;
    ASSERT_EQ(losses->reinforcement.gradient[0], mean);
    ASSERT_EQ(losses->imitation.gradient[0], -mean);
  }
  EXPECT_EQ(exchange_.stats().units, 3 * kUpdates);
  EXPECT_GT(exchange_.stats().repeated_leases, 0);
}

}  // namespace
}  // namespace kstep
