#include "common/search/batch.h"

#include <algorithm>
#include <chrono>
#include <tuple>

#include "common/base/status.h"
#include "common/graph/arrays.h"

namespace kstep {
namespace {

absl::Status LabelInTime(const QueryBatch& batch, size_t i, double time_limit,
                         const StopCheck& stop) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const auto late = [&] {
    return std::chrono::duration<double>(Clock::now() - start).count() > time_limit;
  };
  KSTEP_ASSIGN_OR_RETURN(const OwnedQuery query, batch.Get(i));
  Label label;
  const auto stop_or_late = [&] { return late() || stop(); };
  absl::Status status = FindLabel(query.view(), &label, std::cref(stop_or_late));
  if (late()) return absl::DeadlineExceededError("k: the query passed the time limit");
  if (status.ok()) batch.Put(i, label);
  return status;
}

}  // namespace

absl::Status LabelAll(const QueryBatch& batch, ThreadPool& pool, const BatchOptions& options) {
  const auto named = [&](size_t i, const absl::Status& status) {
    return status.ok() ? status
                       : InField(absl::StrCat("queries[", options.first_index + i, "]"), status);
  };
  // Up to this k a search costs little more than reading its query. Past it, a mistake late in a
  // batch should not wait for the searches before it.
  constexpr uint32_t kShallow = 3;
  bool deep = false;
  for (size_t i = 0; i + 1 < batch.size(); ++i) deep |= batch.k(i) > kShallow;
  const auto check = [&](size_t i, const StopCheck&) { return named(i, batch.Get(i).status()); };
  if (deep)
    KSTEP_RETURN_IF_ERROR(pool.ForEach(batch.size(), check, options.stop, options.most_threads));
  const auto label = [&](size_t i, const StopCheck& stop) {
    return named(i, LabelInTime(batch, i, options.time_limit, stop));
  };
  return pool.ForEach(batch.size(), label, options.stop, options.most_threads);
}

void PackedLabels::Put(size_t state, size_t first_vertex, const Label& label) const {
  improvements[state] = label.improvement;
  for (const Vertex v : label.first_moves) first_moves[first_vertex + v] = 1;
  for (const Vertex v : label.trajectory) trajectories[first_vertex + v] = 1;
  if (!label.move_values.empty()) std::ranges::copy(label.move_values, move_values + first_vertex);
}

absl::StatusOr<PackedBatch> PackedBatch::Open(const PackedQueries& queries,
                                              const PackedLabels& labels,
                                              std::shared_ptr<const Problem> shared) {
  PackedBatch batch;
  batch.queries_ = queries;
  batch.labels_ = labels;
  batch.shared_ = std::move(shared);
  KSTEP_RETURN_IF_ERROR(batch.Measure());
  if (batch.edge_starts_.size() == 2 && batch.size() > 1) {
    KSTEP_ASSIGN_OR_RETURN(batch.shared_, batch.ProblemAt(0));
  }
  return batch;
}

absl::Status PackedBatch::Measure() {
  const PackedQueries& given = queries_;
  const size_t graphs = shared_ ? 0 : given.vertices.size() == 1 ? 1 : given.states;
  for (size_t i = 0; i < given.states && given.vertices.size() == graphs; ++i) {
    const size_t n = shared_ ? shared_->variables() : given.vertices[graphs == 1 ? 0 : i];
    vertex_starts_.push_back(vertex_starts_.back() + n);
  }
  if (given.edges.size() == graphs) {
    for (const uint32_t count : given.edges) edge_starts_.push_back(edge_starts_.back() + count);
  }
  const size_t edges = edge_starts_.back(), sides = vertex_starts_.back();
  const size_t linear = graphs == 1 && !given.vertices.empty() ? given.vertices[0] : sides;
  const std::tuple<const char*, size_t, size_t> lengths[] = {
      {"vertices", given.vertices.size(), graphs},
      {"edges", given.edges.size(), graphs},
      {"u", given.u.size(), edges},
      {"v", given.v.size(), edges},
      {"weights", given.weights.size(), given.weights.empty() ? 0 : edges},
      {"linear", given.linear.size(), given.linear.empty() ? 0 : linear},
      {"sides", given.sides.size(), sides},
      {"frozen", given.frozen.size(), given.frozen.empty() ? 0 : sides},
      {"k", given.k.size(), given.k.size() == 1 ? 1 : given.states}};
  for (const auto& [field, has, expected] : lengths) {
    if (has != expected) return Invalid(field, ": has ", has, " entries, not ", expected);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Problem>> PackedBatch::ProblemAt(size_t i) const {
  const auto edges = [&](auto all) {
    return all.empty() ? all : all.subspan(edge_starts_[i], edge_starts_[i + 1] - edge_starts_[i]);
  };
  const PackedQueries& given = queries_;
  absl::StatusOr<Problem> problem = ProblemFromArrays(
      {given.kind, given.vertices[i], edges(given.u), edges(given.v), edges(given.weights),
       given.linear.empty() ? given.linear
                            : given.linear.subspan(vertex_starts_[i], given.vertices[i])});
  if (!problem.ok()) return InField("graph", problem.status());
  return std::make_shared<const Problem>(*std::move(problem));
}

absl::StatusOr<OwnedQuery> PackedBatch::Get(size_t i) const {
  const size_t start = vertex_starts_[i];
  const auto sides = queries_.sides.subspan(start, vertex_starts_[i + 1] - start);
  OwnedQuery query = {.problem = shared_,
                      .sides = {sides.begin(), sides.end()},
                      .k = static_cast<int>(std::min<uint32_t>(k(i), kMaxFlips + 1)),
                      .exactly = queries_.exactly,
                      .with_move_values = queries_.with_move_values};
  if (shared_ == nullptr) {
    KSTEP_ASSIGN_OR_RETURN(query.problem, ProblemAt(i));
  }
  for (Vertex v = 0; v < sides.size() && !queries_.frozen.empty(); ++v) {
    if (queries_.frozen[start + v] != 0) query.frozen.push_back(v);
  }
  KSTEP_RETURN_IF_ERROR(Check(query.view()));
  return query;
}

}  // namespace kstep
