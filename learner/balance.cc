#include "learner/balance.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kstep {
namespace {

constexpr double kEpsilon = 1e-8;

double Dot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

// The α that scales a gradient to norm μ, so that neither loss drowns the other.
double Normalizer(double norm, double mu) { return mu / (norm + kEpsilon); }

// α_IL and α_RL.
std::pair<double, double> Alphas(const Balanced& measured, const Settings& settings,
                                 double progress) {
  const double il = Normalizer(measured.norm_il, settings.mu);
  const double rl = Normalizer(measured.norm_rl, settings.mu);
  switch (settings.balance) {
    case Balance::kNormalized:
      break;
    case Balance::kSum:
      return {settings.il_weight, settings.rl_weight};
    case Balance::kIl:
      return {settings.il_weight, 0};
    case Balance::kRl:
      return {0, settings.rl_weight};
    case Balance::kSchedule:
      return {2 * (1 - progress) * il, 2 * progress * rl};
    case Balance::kProject: {
      // Where they conflict, each loses its component along the other. Their norms are equal, so
      // (a − cos·b) + (b − cos·a) is the normalized sum, lengthened.
      const double stretch = 1 - std::min(measured.cosine, 0.0);
      return {stretch * il, stretch * rl};
    }
  }
  return {il, rl};
}

}  // namespace

Balanced BalanceGradients(std::span<const float> imitation, std::span<const float> reinforcement,
                          const Settings& settings, double progress) {
  Balanced balanced{.gradient = std::vector<float>(imitation.size()),
                    .norm_il = std::sqrt(Dot(imitation, imitation)),
                    .norm_rl = std::sqrt(Dot(reinforcement, reinforcement))};
  if (const double norms = balanced.norm_il * balanced.norm_rl; norms > 0) {
    balanced.cosine = Dot(imitation, reinforcement) / norms;
  }
  std::tie(balanced.alpha_il, balanced.alpha_rl) = Alphas(balanced, settings, progress);
  for (size_t i = 0; i < imitation.size(); ++i) {
    balanced.gradient[i] = balanced.alpha_il * imitation[i] + balanced.alpha_rl * reinforcement[i];
  }
  return balanced;
}

}  // namespace kstep
