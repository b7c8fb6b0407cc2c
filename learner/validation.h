// Judges a policy's weights on problems that it does not train on.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/policy/network.h"
#include "common/settings/settings.h"

namespace kstep {

// Numbers by their keys in metrics.jsonl.
using Metrics = std::vector<std::pair<std::string, double>>;

struct Evaluation {
  Metrics metrics;
  std::string summary;  // For the progress line.
  bool passed = false;  // Whether it proves the accuracy that was asked for.
  // The baseline that it is worse than, such as "greedy". Empty if there is none.
  std::string beaten_by;
};

class Validation {
 public:
  virtual ~Validation() = default;

  // A pure function of the settings, the weights and the target. One thread calls it. On a stop it
  // soon returns CANCELLED.
  virtual absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights,
                                              std::optional<double> target_accuracy,
                                              const std::stop_token& stop) = 0;

  // A command that tries the model, with `model` already quoted for a shell.
  virtual std::string NextCommand(const std::string& model) const = 0;
};

// It is quick: validation states are made when they are first needed. `network` is as for MakeTask.
std::unique_ptr<Validation> MakeValidation(const Settings& settings, ProblemSource problems,
                                           std::shared_ptr<const Network> network, int threads);

}  // namespace kstep
