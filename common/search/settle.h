// The second look, in exact arithmetic, at the vertices that 64 bits could not rule out.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "common/search/search.h"

namespace kstep::search {

// Labels the query as if only `candidates`, which ascend, were free. Values are in the units of the
// problem's graph. With `with_move_values` it sets those of the candidates, in a full array.
absl::Status Settle(const Query& query, std::vector<Vertex> candidates, bool with_move_values,
                    const StopCheck& stop, Label* label);

}  // namespace kstep::search
