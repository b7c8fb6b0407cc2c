// The two losses of the method, as functions of one state's scores. Every network learns by these.
#pragma once

#include <cstdint>
#include <span>

namespace kstep {

// Each returns the loss, and replaces the scores by its derivatives. π is their softmax.

// −log Σ π(v), over the rows whose `optimal` is 1.
double ImitationLoss(std::span<const uint8_t> optimal, std::span<float> scores);

struct PlayedMove {
  uint32_t row;
  float probability;  // What the actor's weights gave it.
  float advantage;
};

// −Σ min(r·A, clip(r, 1 ± `clip`)·A) over the moves, where r = π(row) / probability.
double ReinforcementLoss(std::span<const PlayedMove> moves, double clip, std::span<float> scores);

}  // namespace kstep
