// What is being trained, as the learner sees it. common/work/task.h is the workers' side.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/policy/model.h"
#include "common/settings/settings.h"
#include "common/work/task.h"
#include "learner/network/network.h"

namespace kstep {

// Numbers by their keys in metrics.jsonl.
using Metrics = std::vector<std::pair<std::string, double>>;

// One update's units, made ready.
struct Batch {
  LossFunction losses;  // Both gradients have every parameter, if only as zeros.
  Metrics counts;       // Added to the run's totals. "states" is the one that progress shows.
};

struct Evaluation {
  Metrics metrics;
  std::string summary;  // For the progress line.
  bool passed = false;  // Whether it proves the accuracy that was asked for.
  // The baseline that it is worse than, such as "greedy". Empty if there is none.
  std::string beaten_by;
};

class Objective {
 public:
  virtual ~Objective() = default;

  virtual std::vector<float> InitialWeights() const = 0;
  virtual std::vector<Tensor> ToTensors(std::span<const float> weights) const = 0;

  // The keys of a batch's counts.
  virtual std::vector<std::string> Counts() const = 0;

  // The units have passed Task::Check. It may run on any thread, beside Evaluate.
  virtual absl::StatusOr<Batch> Prepare(int64_t update, const std::vector<Unit>& units) const = 0;

  // A pure function of the settings, the weights and the target. One thread calls it. On a stop it
  // soon returns CANCELLED.
  virtual absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights,
                                              std::optional<double> target_accuracy,
                                              const std::stop_token& stop) = 0;

  // A command that tries the model, with `model` already quoted for a shell.
  virtual std::string NextCommand(const std::string& model) const = 0;
};

// It is quick: validation states are made when they are first needed.
std::unique_ptr<Objective> MakeObjective(const Settings& settings, ProblemSource validation,
                                         Device device);

}  // namespace kstep
