#include "oracle_service/answerer.h"

#include <cmath>
#include <string>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/generate.h"
#include "common/wire/packed.h"
#include "common/wire/query.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

v1::LabelRequest Parse(const std::string& text) {
  v1::LabelRequest request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request));
  return request;
}

std::string ErrorOf(const v1::LabelRequest& request) {
  v1::LabelResponse response;
  Answerer answerer(2, absl::Minutes(1));
  absl::Status status = answerer.CostOf(request).status();
  if (status.ok()) status = answerer.Answer(request, &response);
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
  return std::string(status.message());
}

// The same random queries in both forms, with their labels.
struct Examples {
  Examples(int count, uint64_t seed) {
    Random random({seed});
    for (int i = 0; i < count; ++i) {
      const Problem problem(GenerateGraph(
          {.nodes = {4, 30}, .p = {0.3}, .weights = {{Weights::kUnit, Weights::kGaussian}}},
          random));
      const Sides sides = RandomSides(problem.variables(), random);
      const std::vector<Vertex> frozen(random.Below(2), 1);
      const Query query = {&problem, sides,  static_cast<int>(1 + random.Below(4)),
                           false,    frozen, true};
      Label label;
      EXPECT_TRUE(FindLabel(query, &label).ok());
      ToProto(query, request.add_queries());
      ToProto(label, response.add_labels());
      Append(query, label, &packed);
    }
  }

  v1::LabelRequest request;
  v1::LabelResponse response;
  v1::PackedDataSet packed;
};

TEST(Answerer, AnswersBothFormsOfABatchInOrder) {
  const Examples examples(3000, 1);
  Answerer answerer(3, absl::Minutes(1));
  v1::LabelResponse response;
  ASSERT_EQ(answerer.Answer(examples.request, &response), absl::OkStatus());
  EXPECT_TRUE(response.SerializeAsString() == examples.response.SerializeAsString());
  v1::PackedResponse packed;
  ASSERT_EQ(answerer.Answer(examples.packed.states(), &packed), absl::OkStatus());
  EXPECT_TRUE(packed.SerializeAsString() == examples.packed.labels().SerializeAsString());
}

TEST(Answerer, SharesAGraphAndFollowsTheRuleForLoopsAndRepeats) {
  v1::LabelResponse response;
  const absl::Status status = Answerer(1, absl::Minutes(1))
                                  .Answer(Parse(R"(
    graph { vertices: 3 u: [0, 1, 1, 2] v: [1, 0, 2, 2] weights: [5, 5, 1, 100] }
    queries { sides: [false, false, false] k: 1 }
    queries { graph { vertices: 2 u: 0 v: 1 } sides: [false, true] k: 1 })"),
                                          &response);
  ASSERT_EQ(status, absl::OkStatus());
  EXPECT_EQ(response.labels(0).improvement(), 6);
  EXPECT_EQ(response.labels(1).improvement(), -1);
  EXPECT_THAT(response.labels(1).first_moves(), ElementsAre(0, 1));
}

TEST(Answerer, NamesAnInvalidQueryByIndexAndField) {
  const std::string good = "graph { vertices: 2 } queries { sides: [0, 1] k: 1 }";
  const std::pair<const char*, const char*> cases[] = {
      {"graph { vertices: 2 u: 2 v: 0 }", "graph.u[0]: vertex 2 is not below 2"},
      {"graph { vertices: 2 u: 0 v: 7 }", "graph.v[0]"},
      {"graph { vertices: 2 u: 0 }", "graph.v: has 0 entries"},
      {"graph { vertices: 2 u: 0 v: 1 weights: [1, 2] }", "graph.weights: has 2 entries"},
      {"graph { vertices: 2 u: 0 v: 1 weights: nan }", "graph.weights[0]: nan is not finite"},
      {"graph { vertices: 2 u: [0, 0] v: [1, 1] }", "graph.u[1]: repeats edge 0"},
      {"graph { vertices: 4000000000 }", "graph.vertices: 4000000000 is past the limit"},
      {"sides: 0 k: 1", "sides: has 1 entries"},
      {"sides: [0, 1]", "k: must be from 1"},
      {"sides: [0, 1] k: 4294967295", "k: must be from 1 to the limit of 64"},
      {"sides: [0, 1] k: 1 frozen: 2", "frozen: vertex 2"},
      {"sides: [0, 1] k: 2 frozen: 1 exactly: true", "k: too few free vertices"}};
  for (const auto& [query, error] : cases) {
    EXPECT_THAT(ErrorOf(Parse(good + "queries {" + query + "}")),
                StartsWith(std::string("queries[1].") + error));
  }
  EXPECT_EQ(ErrorOf(Parse("queries { k: 1 }")), "queries[0].graph: is missing");
}

TEST(Answerer, RefusesABatchPastTheLimit) {
  v1::PackedRequest request;
  request.set_states(kMaxRequestQueries + 1);
  EXPECT_THAT(Answerer(1, absl::Minutes(1)).CostOf(request).status().ToString(),
              testing::HasSubstr("1000000"));
}

TEST(Answerer, GivesUpOnAnEndlessQueryButNamesALaterMistakeFirst) {
  Random random({1});
  const Problem problem(GenerateGraph({.nodes = {300}, .p = {0.5}}, random));
  v1::LabelRequest request;
  ToProto({&problem, RandomSides(300, random), 40}, request.add_queries());
  v1::LabelResponse response;
  const absl::Status status = Answerer(1, absl::Milliseconds(10)).Answer(request, &response);
  EXPECT_TRUE(absl::IsDeadlineExceeded(status));
  EXPECT_THAT(std::string(status.message()), testing::HasSubstr("--query_time_limit=10ms"));
  request.add_queries();
  EXPECT_THAT(ErrorOf(request), StartsWith("queries[1]"));
}

// Damages the bytes of a good request in many ways. Each must be refused or answered in full.
template <typename Response, typename Request, typename CheckAnswer>
void Fuzz(const Request& good, CheckAnswer check) {
  Answerer answerer(1, absl::Milliseconds(5));
  Random random({7});
  int answered = 0;
  int refused = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string bytes = good.SerializeAsString();
    for (int changes = 1 + random.Below(3); changes > 0; --changes) {
      const char choices[] = {0, 1, 0x7f, '\xff', static_cast<char>(random.Bits())};
      const size_t at = random.Below(std::min<size_t>(bytes.size(), 1 << (4 + random.Below(10))));
      bytes.replace(at, random.Below(8) > 0, random.Below(8) > 0, random.Pick(choices));
    }
    Request request;
    if (!request.ParseFromString(bytes)) continue;
    Response response;
    absl::Status status = answerer.CostOf(request).status();
    if (status.ok()) status = answerer.Answer(request, &response);
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status) || absl::IsDeadlineExceeded(status));
    ++(status.ok() ? answered : refused);
    if (status.ok()) check(request, response);
  }
  EXPECT_GT(answered, 500);
  EXPECT_GT(refused, 500);
}

TEST(Answerer, SurvivesDamagedRequests) {
  const Examples examples(3, 2);
  Fuzz<v1::LabelResponse>(examples.request, [](const auto& request, const auto& response) {
    ASSERT_EQ(response.labels_size(), request.queries_size());
    for (const v1::Label& label : response.labels()) {
      ASSERT_TRUE(std::isfinite(label.improvement()));
      ASSERT_FALSE(label.trajectory().empty());
      ASSERT_TRUE(std::ranges::includes(label.first_moves(), label.trajectory()));
    }
  });
  Fuzz<v1::PackedResponse>(examples.packed.states(), [](const auto& request, const auto& response) {
    ASSERT_EQ(response.first_moves().size(), request.sides().size());
    ASSERT_GE(std::ranges::count(response.trajectories(), 1), request.states());
  });
}

}  // namespace
}  // namespace kstep
