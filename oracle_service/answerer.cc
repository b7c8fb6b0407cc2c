#include "oracle_service/answerer.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "common/base/status.h"
#include "common/graph/arrays.h"
#include "common/wire/graph.h"
#include "common/wire/packed.h"
#include "common/wire/query.h"
#include "common/wire/solve.h"

namespace kstep {
namespace {

// A problem, with the lists that it is built from.
constexpr double kProblemBytesPerVertex = 48, kProblemBytesPerEdge = 60;

struct MessageBatch final : QueryBatch {
  MessageBatch(const v1::LabelRequest& request, v1::LabelResponse& response)
      : request(request), response(response) {}

  size_t size() const override { return request.queries_size(); }
  uint32_t k(size_t i) const override { return request.queries(i).k(); }
  absl::StatusOr<OwnedQuery> Get(size_t i) const override {
    return FromProto(request.queries(i), shared);
  }
  void Put(size_t i, const Label& label) const override {
    ToProto(label, response.mutable_labels(i));
  }

  const v1::LabelRequest& request;
  v1::LabelResponse& response;
  std::shared_ptr<const Problem> shared;
};

// Sizes past a limit are refused as soon as the query is read, and cost nothing.
double QueryBytes(double vertices, double edges, bool has_linear_terms, uint32_t k) {
  if (vertices > kMaxRequestedVertices || edges > kMaxRequestedEdges) return 0;
  return SearchMemory(vertices, edges, has_linear_terms, std::min<uint32_t>(k, kMaxFlips));
}

bool HasLinearTerms(const v1::Graph& graph) { return graph.linear_size() > 0; }

// A response is held twice: as a message, and as it is sent.
double LabelBytes(double vertices, bool with_move_values) {
  return 300 + vertices * (with_move_values ? 28 : 12);
}

uint32_t WordAt(const std::string& bytes, size_t i) {
  uint32_t word = 0;
  if (4 * (i + 1) <= bytes.size()) std::memcpy(&word, &bytes[4 * i], sizeof word);
  return word;
}

}  // namespace

absl::Status CheckRequestSize(size_t queries, size_t vertices) {
  if (queries > kMaxRequestQueries) {
    return Invalid("queries: there are more than the limit of ", kMaxRequestQueries,
                   " in a request");
  }
  if (vertices > kMaxRequestVertices) {
    return Invalid("sides: ", vertices, " in all are past the limit of ", kMaxRequestVertices,
                   " in a request");
  }
  return absl::OkStatus();
}

absl::StatusOr<Cost> Answerer::CostOf(const v1::LabelRequest& request) const {
  const v1::Graph& shared = request.graph();
  Cost cost = {
      .shared = kProblemBytesPerVertex * std::min(shared.vertices(), kMaxRequestedVertices) +
                kProblemBytesPerEdge * shared.u_size(),
      .threads = std::clamp(request.queries_size(), 1, threads())};
  size_t vertices = 0;
  for (const v1::Query& query : request.queries()) {
    const v1::Graph& graph = query.has_graph() ? query.graph() : shared;
    vertices += query.sides_size();
    cost.shared += LabelBytes(query.sides_size(), query.with_move_values());
    cost.per_thread = std::max(cost.per_thread, QueryBytes(graph.vertices(), graph.u_size(),
                                                           HasLinearTerms(graph), query.k()));
  }
  KSTEP_RETURN_IF_ERROR(CheckRequestSize(request.queries_size(), vertices));
  return cost;
}

absl::StatusOr<Cost> Answerer::CostOf(const v1::PackedRequest& request) const {
  KSTEP_RETURN_IF_ERROR(CheckRequestSize(request.states(), request.sides().size()));
  Cost cost = {.shared = 32.0 * request.states() +
                         request.sides().size() * (request.with_move_values() ? 20.0 : 4.0),
               .threads = std::clamp<int>(request.states(), 1, threads())};
  uint32_t k = 0;
  for (size_t i = 0; i < request.k().size() / 4; ++i) k = std::max(k, WordAt(request.k(), i));
  for (size_t i = 0; i < request.vertices().size() / 4; ++i) {
    cost.per_thread = std::max(cost.per_thread,
                               QueryBytes(WordAt(request.vertices(), i), WordAt(request.edges(), i),
                                          !request.linear().empty(), k));
  }
  return cost;
}

absl::StatusOr<Cost> Answerer::CostOf(const v1::SolveRequest& request) const {
  constexpr double kBytesPerValue = 12;
  const double n = std::min(request.graph().vertices(), kMaxRequestedVertices),
               edges = request.graph().u_size();
  const double samples = std::clamp<uint32_t>(request.samples(), 1, kMaxSamples);
  if (samples * n > kMaxRequestVertices) {
    return Invalid("samples: times the vertices, they are past the limit of ", kMaxRequestVertices);
  }
  if (request.time_limit() > absl::ToDoubleSeconds(time_limit_)) {
    return NameTimeLimit(
        Invalid("time_limit: ", request.time_limit(), " seconds is past the time limit"));
  }
  // With steps, the number of searches is part of the question, and they take turns on the threads.
  const int searches = std::min<uint32_t>(request.threads(), kMaxSolveThreads);
  const double alone = SolveMemory(n, edges, 0);
  return Cost{alone + (kProblemBytesPerVertex + kBytesPerValue * samples + searches) * n +
                  kProblemBytesPerEdge * edges + 300 * samples,
              SolveMemory(n, edges, 1) - alone,
              searches > 0          ? std::min(searches, threads())
              : request.has_steps() ? 1
                                    : threads()};
}

absl::Status Answerer::Answer(const v1::LabelRequest& request, v1::LabelResponse* response,
                              int most_threads, const StopCheck& stop) {
  MessageBatch batch(request, *response);
  const absl::Time start = absl::Now();
  if (request.has_graph()) {
    absl::StatusOr<Problem> problem = FromProto(request.graph());
    if (!problem.ok()) return InField("graph", problem.status());
    batch.shared = std::make_shared<const Problem>(*std::move(problem));
  }
  const double seconds = absl::ToDoubleSeconds(time_limit_ - (absl::Now() - start));
  response->Clear();
  response->mutable_labels()->Reserve(request.queries_size());
  for (size_t i = 0; i < batch.size(); ++i) response->add_labels();
  return NameTimeLimit(LabelAll(batch, pool_, {seconds, most_threads, 0, stop}));
}

absl::Status Answerer::Answer(const v1::PackedRequest& request, v1::PackedResponse* response,
                              int most_threads, const StopCheck& stop) {
  const absl::Time start = absl::Now();
  KSTEP_ASSIGN_OR_RETURN(const PackedBatch batch, OpenPacked(request, response));
  const double seconds = absl::ToDoubleSeconds(time_limit_ - (absl::Now() - start));
  return NameTimeLimit(
      LabelAll(batch, pool_, {seconds, most_threads, request.first_index(), stop}));
}

absl::Status Answerer::Answer(const v1::SolveRequest& request, v1::SolveResponse* response,
                              int most_threads, const StopCheck& stop) {
  const double end = SteadySeconds() + absl::ToDoubleSeconds(time_limit_);
  const absl::StatusOr<Problem> problem =
      request.has_graph() ? FromProto(request.graph()) : Invalid("vertices: the graph is missing");
  if (!problem.ok()) return InField("graph", problem.status());
  KSTEP_ASSIGN_OR_RETURN(SolveOptions options, OptionsFromProto(request, *problem));
  if (!options.steps)
    options.time_limit =
        std::min(options.time_limit.value_or(1), std::max(end - SteadySeconds(), 1e-9));
  options.most_cores = most_threads;
  bool late = false;
  options.stop = [&] {
    return (late = !options.time_limit && SteadySeconds() > end) || (stop && stop());
  };
  KSTEP_ASSIGN_OR_RETURN(const Solution solution, Solve(*problem, options));
  if (late)
    return NameTimeLimit(absl::DeadlineExceededError("steps: the solve passed the time limit"));
  if (solution.ending == Ending::kInterrupted) return Stopped();
  ToProto(*problem, solution, request.samples() > 1, response);
  return absl::OkStatus();
}

absl::Status Answerer::NameTimeLimit(const absl::Status& status) const {
  if (!absl::EndsWith(status.message(), "the time limit")) return status;
  return {status.code(), absl::StrCat(status.message(), " of the server (--query_time_limit=",
                                      absl::FormatDuration(time_limit_), ")")};
}

}  // namespace kstep
