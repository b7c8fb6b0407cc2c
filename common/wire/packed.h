// Queries and labels as flat arrays: v1::PackedRequest and v1::PackedResponse.
#pragma once

#include "absl/status/statusor.h"
#include "common/search/batch.h"

namespace kstep {
namespace v1 {
class PackedDataSet;
class PackedRequest;
class PackedResponse;
}  // namespace v1

// Checks that the arrays' lengths agree, and makes room in `response`. Both must outlive the batch.
absl::StatusOr<PackedBatch> OpenPacked(const v1::PackedRequest& request,
                                       v1::PackedResponse* response);

// The queries of one data set have the same kind of problem, `exactly` and `with_move_values`.
void Append(const Query& query, const Label& label, v1::PackedDataSet* data);

}  // namespace kstep
