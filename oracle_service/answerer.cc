#include "oracle_service/answerer.h"

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "common/base/status.h"
#include "common/wire/graph.h"
#include "common/wire/packed.h"
#include "common/wire/query.h"

namespace kstep {
namespace {

// A v1::LabelRequest, read as PackedBatch reads a v1::PackedRequest.
struct MessageBatch {
  size_t size() const { return request.queries_size(); }
  uint32_t k(size_t i) const { return request.queries(i).k(); }
  absl::StatusOr<OwnedQuery> Get(size_t i) const { return FromProto(request.queries(i), shared); }
  void Put(size_t i, const Label& label) const { ToProto(label, response.mutable_labels(i)); }

  const v1::LabelRequest& request;
  v1::LabelResponse& response;
  std::shared_ptr<const Graph> shared;
};

absl::Status CheckLimits(size_t queries, size_t vertices) {
  if (queries > kMaxRequestQueries) {
    return Invalid("queries: ", queries, " are past the limit of ", kMaxRequestQueries,
                   " in a request");
  }
  if (vertices > kMaxRequestVertices) {
    return Invalid("sides: ", vertices, " in all are past the limit of ", kMaxRequestVertices,
                   " in a request");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Answerer::Answer(const v1::LabelRequest& request, v1::LabelResponse* response,
                              const StopCheck& stop) {
  size_t vertices = 0;
  for (const v1::Query& query : request.queries()) vertices += query.sides_size();
  KSTEP_RETURN_IF_ERROR(CheckLimits(request.queries_size(), vertices));
  MessageBatch batch{request, *response};
  if (request.has_graph()) {
    absl::StatusOr<Graph> graph = FromProto(request.graph());
    if (!graph.ok()) return InField("graph", graph.status());
    batch.shared = std::make_shared<const Graph>(*std::move(graph));
  }
  response->Clear();
  response->mutable_labels()->Reserve(request.queries_size());
  for (size_t i = 0; i < batch.size(); ++i) response->add_labels();
  return AnswerAll(batch, 0, stop);
}

absl::Status Answerer::Answer(const v1::PackedRequest& request, v1::PackedResponse* response,
                              const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(CheckLimits(request.states(), request.sides().size()));
  KSTEP_ASSIGN_OR_RETURN(const PackedBatch batch, PackedBatch::Open(request, response));
  return AnswerAll(batch, request.first_index(), stop);
}

template <typename Batch>
absl::Status Answerer::AnswerAll(const Batch& batch, uint64_t first_index, const StopCheck& stop) {
  const auto named = [&](size_t i, const absl::Status& status) {
    return status.ok() ? status : InField(absl::StrCat("queries[", first_index + i, "]"), status);
  };
  // Up to this k a search costs little more than reading its query. Past it, a mistake late in a
  // batch should not wait for the searches before it.
  constexpr uint32_t kShallow = 3;
  bool deep = false;
  for (size_t i = 0; i + 1 < batch.size(); ++i) deep |= batch.k(i) > kShallow;
  const auto check = [&](size_t i, Searcher&, const StopCheck&) {
    return named(i, batch.Get(i).status());
  };
  if (deep) KSTEP_RETURN_IF_ERROR(crew_.ForEach(batch.size(), check, stop));

  const auto answer = [&](size_t i, Searcher& searcher, const StopCheck& stop_item) {
    const absl::StatusOr<OwnedQuery> query = batch.Get(i);
    if (!query.ok()) return named(i, query.status());
    Label label;
    const absl::Status status = SearchInTime(query->view(), searcher, &label, stop_item);
    if (status.ok()) batch.Put(i, label);
    return named(i, status);
  };
  return crew_.ForEach(batch.size(), answer, stop);
}

absl::Status Answerer::SearchInTime(const Query& query, Searcher& searcher, Label* label,
                                    const StopCheck& stop) const {
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> start;  // Most searches end before they first ask.
  bool late = false;
  const auto stop_or_late = [&] {
    if (!start) start = Clock::now();
    late = absl::FromChrono(Clock::now() - *start) > time_limit_;
    return late || stop();
  };
  const absl::Status status = searcher.Search(query, label, std::cref(stop_or_late));
  if (!late) return status;
  return absl::DeadlineExceededError(
      absl::StrCat("k: a search this deep passed the server's time limit (--query_time_limit=",
                   absl::FormatDuration(time_limit_), ")"));
}

}  // namespace kstep
