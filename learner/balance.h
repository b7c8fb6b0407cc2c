// The update of the method: two gradients become one.
#pragma once

#include <span>
#include <vector>

#include "common/settings/settings.h"

namespace kstep {

struct Balanced {
  std::vector<float> gradient;  // alpha_il · imitation + alpha_rl · reinforcement
  double alpha_il = 0;
  double alpha_rl = 0;
  double norm_il = 0;
  double norm_rl = 0;
  double cosine = 0;  // 0 if either gradient is.
};

// Combines them as settings.balance says. `progress` goes from 0 to 1 over the schedule.
Balanced BalanceGradients(std::span<const float> imitation, std::span<const float> reinforcement,
                          const Settings& settings, double progress);

}  // namespace kstep
