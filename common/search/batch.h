// Labels for many queries at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/thread_pool.h"
#include "common/search/search.h"

namespace kstep {

// Several threads may get queries and put labels at once.
class QueryBatch {
 public:
  virtual ~QueryBatch() = default;

  virtual size_t size() const = 0;
  virtual uint32_t k(size_t i) const = 0;
  // Checks the query; an error starts with the field's name.
  virtual absl::StatusOr<OwnedQuery> Get(size_t i) const = 0;
  virtual void Put(size_t i, const Label& label) const = 0;
};

struct BatchOptions {
  // For each query, from reading it to its label. Past it, the error is DEADLINE_EXCEEDED.
  double time_limit = std::numeric_limits<double>::infinity();
  int most_threads = kMaxThreads;
  uint64_t first_index = 0;  // Added to a query's index in errors.
  StopCheck stop;            // Asked on the calling thread.
};

// An error names the first query that fails, as in "queries[3].k: ...".
absl::Status LabelAll(const QueryBatch& batch, ThreadPool& pool, const BatchOptions& options = {});

// The arrays of a kstep.v1.PackedRequest, which documents them.
struct PackedQueries {
  size_t states = 0;
  ProblemKind kind = ProblemKind::kMaxCut;
  std::span<const uint32_t> vertices, edges, u, v;
  std::span<const double> weights, linear;
  std::span<const uint8_t> sides, frozen;
  std::span<const uint32_t> k;
  bool exactly = false;
  bool with_move_values = false;
};

// Those of a kstep.v1.PackedResponse. They start as zeros.
struct PackedLabels {
  void Put(size_t state, size_t first_vertex, const Label& label) const;

  double* improvements = nullptr;
  uint8_t* first_moves = nullptr;
  uint8_t* trajectories = nullptr;
  double* move_values = nullptr;
};

class PackedBatch final : public QueryBatch {
 public:
  // Checks that the arrays' lengths agree. They must outlive the batch. `shared`, if given, is
  // every state's problem, and then the graphs' arrays must be empty.
  static absl::StatusOr<PackedBatch> Open(const PackedQueries& queries, const PackedLabels& labels,
                                          std::shared_ptr<const Problem> shared = nullptr);

  size_t size() const override { return queries_.states; }
  uint32_t k(size_t i) const override { return queries_.k[queries_.k.size() == 1 ? 0 : i]; }
  absl::StatusOr<OwnedQuery> Get(size_t i) const override;
  void Put(size_t i, const Label& label) const override { labels_.Put(i, first_vertex(i), label); }

  // Where state i starts in the arrays that have an entry for each vertex.
  size_t first_vertex(size_t i) const { return vertex_starts_[i]; }

 private:
  absl::Status Measure();
  absl::StatusOr<std::shared_ptr<const Problem>> ProblemAt(size_t i) const;

  PackedQueries queries_;
  PackedLabels labels_;
  std::shared_ptr<const Problem> shared_;
  std::vector<size_t> vertex_starts_ = {0};  // For each state, and the end.
  std::vector<size_t> edge_starts_ = {0};    // For each graph, and the end.
};

}  // namespace kstep
