// The lookahead network in LibTorch: the two losses and their gradients. No Torch type shows here.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/policy/layout.h"
#include "common/policy/states.h"

namespace kstep {

enum class Device { kCpu, kCuda };
inline auto Names(Device) { return std::array{"cpu", "cuda"}; }

struct Backend {
  Device device = Device::kCpu;
  // On the CPU, the steps that follow the graph run as fused operators of ours. Without this, and
  // on a GPU, they are made of Torch's own.
  bool fused = true;
  bool double_precision = false;  // Not with `fused`.
};

// Call once, on the thread that will take gradients. An error if there is no such device.
absl::Status StartTorch(Device device, int threads);

// What decides how sums round: Torch's version, the device, and the kernels chosen for it.
std::string DescribeKernels(Device device);

struct TrainingStates {
  struct Imitation {
    States states;
    std::vector<uint8_t> optimal;  // For each row, whether it is in the label.
  } imitation;
  struct Reinforcement {
    States states;
    std::vector<uint32_t> rows;        // For each move that was made.
    std::vector<float> probabilities;  // What the actor's weights gave it.
    std::vector<float> advantages;
    int64_t episodes = 0;
    double clip = 0.2;
  } reinforcement;
};

// A loss with no states to learn from is 0, and so is its gradient.
struct Loss {
  double value = 0;
  std::vector<float> gradient;
};

struct Losses {
  Loss imitation;      // The mean of −log Σ π(v) over the label.
  Loss reinforcement;  // The mean over episodes of −Σ min(r·A, clip(r)·A), with r = π / π_actor.
};

// Gives the losses of one batch at the given weights.
using LossFunction = std::function<absl::StatusOr<Losses>(std::span<const float> weights)>;

// Does all that needs no weights. It may run on any thread, ahead of the update.
absl::StatusOr<LossFunction> PrepareLosses(Shape shape, Backend backend,
                                           const TrainingStates& batch);

// ScoreRows, by Torch.
absl::StatusOr<std::vector<float>> ScoreRowsInTorch(Shape shape, Backend backend,
                                                    std::span<const float> weights,
                                                    const States& states);

}  // namespace kstep
