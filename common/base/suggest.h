// What a user may have meant by a mistyped name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace kstep {

// The known name that is the fewest edits from `typed`, if that is few for its length. Failing
// that, the shortest one that it abbreviates, as "lr" and "rate" do "learning_rate".
std::optional<std::string> Suggest(absl::string_view typed, const std::vector<std::string>& known);

}  // namespace kstep
