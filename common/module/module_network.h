// A PyTorch module as a Network. Python supplies scores and their gradient, and nothing else.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/module/padded_batch.h"
#include "common/policy/network.h"

namespace kstep {

// python/kstep/_runner.py answers these, by number.
enum class ModuleCall {
  kDescribe,        // JSON: the module's name, the hash of its code, and its tensors.
  kInitialWeights,  // For `seed`.
  kScores,          // Of the batch, where `numbers` are the weights.
  kForward,         // The same in training mode, and keeps what the next call needs.
  kBackward,        // The gradient, where `numbers` are the derivatives of those scores.
};

struct ModuleRequest {
  ModuleCall call;
  uint64_t seed = 0;
  std::span<const float> numbers;
  PaddedBatch batch;  // The module asks for the fields that it uses.
};

// The way to one copy of the module. One thread at a time uses it.
class ModuleChannel {
 public:
  virtual ~ModuleChannel() = default;
  // Returns the answer's bytes. An error in the module comes with its traceback.
  virtual absl::StatusOr<std::string> Ask(const ModuleRequest& request) = 0;
};

struct ModuleOptions {
  std::function<absl::StatusOr<std::unique_ptr<ModuleChannel>>()> connect;
  int most_copies = 1;  // Further calls wait their turn.
  bool on_gpu = false;  // If so, it is given larger batches.
};

absl::StatusOr<std::shared_ptr<const Network>> MakeModuleNetwork(ModuleOptions options);

}  // namespace kstep
