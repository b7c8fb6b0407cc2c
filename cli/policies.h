// The lookahead policy that a command uses: that of --model, or the built-in one for each graph.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/graph/graph.h"
#include "common/policy/lookahead.h"

namespace kstep {

class Policies {
 public:
  static absl::StatusOr<Policies> FromFlag();

  // An error if it has not learned this task.
  absl::StatusOr<const LookaheadPolicy*> For(const Graph& graph, int k, bool exactly) const;

  // Gives the flags of these names, unless the user has set them, the values that --model was
  // trained with.
  absl::Status AdoptSettings(const std::vector<std::string>& flags) const;

 private:
  std::optional<Model> given_;
  std::map<std::string, LookaheadPolicy, std::less<>> by_name_;
};

}  // namespace kstep
