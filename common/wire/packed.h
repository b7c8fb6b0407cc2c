// Queries and labels as flat arrays: v1::PackedRequest and v1::PackedResponse.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "common/wire/query.h"

namespace kstep {
namespace v1 {
class PackedDataSet;
class PackedRequest;
class PackedResponse;
}  // namespace v1

// Several threads may get queries and put labels at once.
class PackedBatch {
 public:
  // Checks that the arrays' lengths agree, and makes room in `response`. Both must outlive it.
  static absl::StatusOr<PackedBatch> Open(const v1::PackedRequest& request,
                                          v1::PackedResponse* response);

  size_t size() const { return vertex_starts_.size() - 1; }
  uint32_t k(size_t i) const;

  // Checks the query; an error starts with the field's name.
  absl::StatusOr<OwnedQuery> Get(size_t i) const;

  void Put(size_t i, const Label& label) const;

 private:
  explicit PackedBatch(const v1::PackedRequest& request) : request_(&request) {}

  absl::Status Measure();
  absl::StatusOr<std::shared_ptr<const Graph>> GraphAt(size_t i) const;

  const v1::PackedRequest* request_;
  std::shared_ptr<const Graph> shared_;
  std::vector<size_t> vertex_starts_ = {0};  // For each state, and the end.
  std::vector<size_t> edge_starts_ = {0};    // For each graph, and the end.
  double* improvements_ = nullptr;
  char* first_moves_ = nullptr;
  char* trajectories_ = nullptr;
  double* move_values_ = nullptr;
};

// The queries of one data set have the same `exactly` and `with_move_values`.
void Append(const Query& query, const Label& label, v1::PackedDataSet* data);

}  // namespace kstep
