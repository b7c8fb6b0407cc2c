// The lookahead policy: it scores each vertex as the first of the next k flips.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/network.h"

namespace kstep {

// A network with its trained weights. Immutable, so threads may share one.
class LookaheadPolicy {
 public:
  // Checks that the model is of this kind, and that its tensors fit the network. With none given,
  // that is our own, which a model of a user's module cannot use.
  static absl::StatusOr<LookaheadPolicy> FromModel(
      const Model& model, std::shared_ptr<const Network> network = nullptr);

  // What it was trained for. It has also learned every smaller k.
  int k() const { return k_; }
  bool exactly() const { return exactly_; }

  bool is_module() const { return !network_->info().name.empty(); }

  // An error unless it has learned this task.
  absl::Status CheckTask(int k, bool exactly) const;

  // A score for each row.
  absl::StatusOr<std::vector<float>> Scores(const States& states) const {
    return network_->Scores(weights_, states);
  }

 private:
  std::shared_ptr<const Network> network_;
  std::vector<float> weights_;
  int k_ = 0;
  bool exactly_ = false;
};

}  // namespace kstep
