#include "learner/cluster/exchange.h"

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

class ExchangeTest : public testing::Test {
 protected:
  WorkerId AddActor(int threads) {
    return exchange_.AddActor(threads, [this](const Order& order) { orders_.push_back(order); });
  }

  // Time passes by 1 ms at each look.
  std::atomic<int64_t> looks_ = 0;
  Exchange exchange_{3, [this] { return Time(milliseconds(++looks_)); }};
  std::vector<Order> orders_;
};

TEST_F(ExchangeTest, WeightsGoOnceToEachActorAndUnitsComeBackInOrder) {
  const WorkerId actor = AddActor(8);
  exchange_.Open(40, WeightsOf(40), false);
  exchange_.Open(41, WeightsOf(41), false);
  ASSERT_EQ(orders_.size(), 6);
  for (const Order& order : orders_) {
    EXPECT_EQ(order.weights != nullptr, order.unit.index == 0);
    EXPECT_EQ(order.oldest_update, 40);
  }
  for (const int i : {2, 0, 1}) {
    EXPECT_TRUE(exchange_.Await(40, {}, {})->empty());
    exchange_.Deliver(actor, orders_[i].lease, Marked<v1::Rollouts>(i), 0.5);
  }
  const std::vector<Unit> units = *exchange_.Await(40, {}, {});
  ASSERT_EQ(units.size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(MarkOf(units[i].rollouts), i);
  EXPECT_EQ(exchange_.stats().actor_seconds, 1.5);
}

TEST_F(ExchangeTest, WaitingIsBlamedOnWhatIsMissing) {
  const WorkerId actor = AddActor(3);
  exchange_.AddOracle(1, "oracle:1");
  exchange_.Open(0, WeightsOf(0), true);
  EXPECT_TRUE(exchange_.Await(0, {}, {})->empty());
  const ClusterStats before = exchange_.stats();
  EXPECT_GT(before.rollout_wait_seconds, 0);
  EXPECT_EQ(before.label_wait_seconds, 0);
  for (int i = 0; i < 3; ++i) exchange_.Deliver(actor, orders_[i].lease, {}, 0);
  EXPECT_TRUE(exchange_.Await(0, {}, {})->empty());
  EXPECT_EQ(exchange_.stats().rollout_wait_seconds, before.rollout_wait_seconds);
  EXPECT_GT(exchange_.stats().label_wait_seconds, 0);
}

TEST_F(ExchangeTest, AStopOrAnErrorEndsTheWait) {
  exchange_.Open(0, WeightsOf(0), false);
  std::stop_source stop;
  const std::jthread stopper([&] { stop.request_stop(); });
  EXPECT_TRUE(
      absl::IsCancelled(exchange_.Await(0, std::chrono::hours(1), stop.get_token()).status()));
  const std::jthread aborter([&] { exchange_.Abort(absl::AbortedError("why")); });
  EXPECT_EQ(exchange_.Await(0, std::chrono::hours(1), {}).status().message(), "why");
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

TEST_F(ExchangeTest, UnreliableWorkersOnManyThreadsStillGiveEveryUnitOnce) {
  constexpr int kUpdates = 500;
  constexpr int kLag = 2;
  std::vector<std::jthread> workers;
  for (int seed = 0; seed < 6; ++seed) {
    workers.emplace_back(
        [this, seed](const std::stop_token& stop) { WorkUnreliably(exchange_, seed, stop); });
  }
  for (int update = -kLag; update < kUpdates; ++update) {
    const int next = update + kLag;
    if (next < kUpdates) exchange_.Open(next, WeightsOf(next), true);
    if (update < 0) continue;
    std::vector<Unit> units;
    while (units.empty()) units = *exchange_.Await(update, std::chrono::microseconds(10), {});
    for (int i = 0; i < 3; ++i) {
      ASSERT_EQ(MarkOf(units.at(i).rollouts), update * 10 + i);
      ASSERT_EQ(MarkOf(units.at(i).labelled), update * 10 + i);
    }
  }
  EXPECT_EQ(exchange_.stats().units, 3 * kUpdates);
  EXPECT_GT(exchange_.stats().repeated_leases, 0);
}

}  // namespace
}  // namespace kstep
