#include "learner/cluster/session.h"

#include <atomic>
#include <future>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/process/command_line.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "learner/cluster/children.h"

namespace kstep {
namespace {

using ::testing::HasSubstr;

struct FakeTask : Task {
  FakeTask() { info.layout.Add("", {2}); }
  const NetworkInfo& network() const override { return info; }
  absl::StatusOr<std::vector<float>> InitialWeights() const override { return verdict; }
  bool NeedsLabels() const override { return true; }
  absl::StatusOr<v1::ShardGradient> Differentiate(const v1::Shard&,
                                                  std::span<const float>) const override {
    return verdict;
  }
  absl::StatusOr<ActorOutput> Act(UnitId, std::span<const float>) const override {
    return ActorOutput();
  }
  absl::Status Check(const v1::Rollouts&) const override { return verdict; }
  absl::Status Check(const v1::LabelledStates&) const override { return verdict; }
  absl::StatusOr<std::string> ActorProbe() const override { return "p"; }
  absl::StatusOr<std::string> GradientProbe() const override { return "p"; }

  NetworkInfo info;
  absl::Status verdict;
};

class SessionTest : public testing::Test {
 protected:
  SessionTest() {
    reception_.welcome.set_start(7);
    reception_.welcome.mutable_job()->add_graphs("abc");
    exchange_.Open(0, std::make_shared<std::vector<float>>(2, 0.5f));
    exchange_.Differentiate(std::make_shared<std::vector<float>>(2, 0.25f));
  }

  // Starts a session that has said hello.
  Session& Join(const std::string& role, const std::string& host = "127.0.0.1") {
    Session& session = sessions_.emplace_back(reception_, Address{host, 999},
                                              [this](auto message) { sent_.push_back(message); });
    EXPECT_EQ(Say(session, absl::StrFormat("hello {role: %s version: '%s'}", role, Version())), "");
    return session;
  }

  // Returns the reason for a refusal.
  static std::string Say(Session& session, const std::string& text) {
    v1::WorkerMessage message;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
    return std::string(session.Handle(message).message());
  }

  static constexpr char kReady[] = "ready {probe: 'p' threads: 1 address: '0.0.0.0:50'}";
  FakeTask task_;
  Exchange exchange_{{.has_labels = true, .parameters = 2}, [] { return Time(); }};
  std::string probe_ = "p";
  Reception reception_{task_, exchange_, {}, {{"abc", "graph"}}, [this](auto) { return probe_; }};
  std::vector<v1::LearnerMessage> sent_;
  std::list<Session> sessions_;
};

TEST_F(SessionTest, AUnitGoesAllTheWay) {
  Session& actor = Join("ACTOR");
  EXPECT_EQ(Say(actor, "fetch_graph: 'abc'"), "");
  EXPECT_EQ(sent_.back().graph(), "graph");
  EXPECT_EQ(Say(actor, kReady), "");
  Session& oracle = Join("ORACLE", "10.1.2.3");
  EXPECT_EQ(Say(oracle, kReady), "");
  EXPECT_EQ(sent_.back().lease().oracle(), "10.1.2.3:50");
  EXPECT_THAT(sent_.back().lease().weights(), testing::ElementsAre(0.5, 0.5));
  EXPECT_EQ(Say(actor, "rollouts {ticket {start: 7 lease: 1}}"), "");
  EXPECT_EQ(Say(oracle, "labels {ticket {start: 7 lease: 1}}"), "");

  Session& worker = Join("GRADIENT_WORKER");
  EXPECT_EQ(Say(worker, kReady), "");
  EXPECT_THAT(sent_.back().lease().weights(), testing::ElementsAre(0.25, 0.25));
  const auto deliver = [&](const char* gradient) {
    return Say(worker, absl::StrFormat("gradient {ticket {start: 7 lease: %d} gradient {%s}}",
                                       sent_.back().lease().ticket().lease(), gradient));
  };
  EXPECT_NE(deliver("gradient: [1, 2, 3] terms: 1 states: 1"), "");
  EXPECT_EQ(deliver("gradient: [2, 4] terms: 2 states: 1"), "");
  EXPECT_EQ(deliver("gradient: [3, 5] terms: 1 states: 1"), "");
  const Losses losses = exchange_.Await({}, {})->value();
  EXPECT_THAT(losses.reinforcement.gradient, testing::ElementsAre(1, 2));
  EXPECT_THAT(losses.imitation.gradient, testing::ElementsAre(3, 5));
}

TEST_F(SessionTest, AnOracleBesideTheLearnerIsNamedByItsPortAlone) {
  Say(Join("ORACLE"), kReady);
  Say(Join("ACTOR"), kReady);
  EXPECT_EQ(sent_.back().lease().oracle(), ":50");
}

TEST_F(SessionTest, AWorkerThatComputesDifferentlyIsRefusedUnlessMixingIsAllowed) {
  EXPECT_THAT(Say(Join("ACTOR"), "ready {probe: 'q' threads: 1}"), HasSubstr("--allow_mixed"));
  EXPECT_THAT(Say(Join("ORACLE"), "ready {probe: 'q' threads: 1}"), HasSubstr("--allow_mixed"));
  EXPECT_NE(Say(Join("GRADIENT_WORKER"), "ready {probe: 'q' threads: 1}"), "");
  probe_.clear();
  EXPECT_EQ(Say(Join("ACTOR"), "ready {probe: 'q' threads: 1}"), "");
}

TEST_F(SessionTest, BadMessagesAreRefusedAndNothingOfThemIsKept) {
  Session stranger(reception_, {}, [](auto) { FAIL(); });
  EXPECT_NE(Say(stranger, kReady), "");
  EXPECT_THAT(Say(stranger, "hello {role: ACTOR version: '0\\n'}"), HasSubstr("kstep 0\\n,"));
  for (const char* early : {"", "hello {}", "rollouts {ticket {start: 7}}", "fetch_graph: 'x'",
                            "ready {probe: 'p'}", "ready {probe: 'p' threads: 1 address: 'x'}"}) {
    EXPECT_NE(Say(Join("ORACLE"), early), "") << early;
  }
  Session& actor = Join("ACTOR");
  Session& oracle = Join("ORACLE");
  Say(actor, kReady);
  Say(oracle, kReady);
  for (const char* wrong :
       {kReady, "labels {ticket {start: 7 lease: 1}}", "rollouts {ticket {start: 6 lease: 1}}",
        "rollouts {ticket {start: 7 lease: 1} seconds: nan}"}) {
    EXPECT_NE(Say(actor, wrong), "") << wrong;
  }
  task_.verdict = Invalid("why");
  EXPECT_EQ(Say(actor, "rollouts {ticket {start: 7 lease: 1}}"), "bad rollouts: why");
  EXPECT_EQ(Say(oracle, "labels {ticket {start: 7 lease: 1}}"), "bad labels: why");
  EXPECT_FALSE(exchange_.Await({}, {})->has_value());
}

TEST_F(SessionTest, AUnitThatKeepsFailingEndsTheRunWithItsError) {
  Say(Join("ORACLE"), kReady);
  Session& actor = Join("ACTOR");
  Say(actor, kReady);
  for (int lease = 1; lease <= Leases::kMaxFailures; ++lease) {
    EXPECT_TRUE(exchange_.Await({}, {}).ok());
    Say(actor,
        absl::StrFormat("failure {ticket {start: 7 lease: %d} error: 'why' in_computation: true}",
                        lease));
  }
  EXPECT_THAT(exchange_.Await({}, {}).status().ToString(), HasSubstr("3 times: why"));
}

TEST(Children, AChildIsGivenUpOnlyOnceTheRunStopsMoving) {
  constexpr int kLivesWithProgress = 3 * Children::kMaxDeaths;
  std::atomic<int> lives = 0;
  std::promise<absl::Status> end;
  Children children([&] { return std::min(++lives, kLivesWithProgress); },
                    [&](const absl::Status& error) { end.set_value(error); });
  ASSERT_TRUE(children.Start("actor 1", {"/bin/false"}).ok());
  EXPECT_THAT(end.get_future().get().ToString(),
              HasSubstr("actor 1 keeps dying: it exited with status 1"));
  EXPECT_GT(lives, kLivesWithProgress);
}

}  // namespace
}  // namespace kstep
