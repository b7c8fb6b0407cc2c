#include "learner/weights.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "learner/balance.h"

namespace kstep {
namespace {

using Vector = v1::Checkpoint::Vector;

constexpr double kWarmUpUpdates = 5;
// The rate also falls as the inverse square root of time, on this scale, so that a run is near its
// best whenever it stops.
constexpr double kSlowDownUpdates = 200;
constexpr double kLowestRate = 0.03;
// The square of a larger number overflows in Adam's second moment.
constexpr float kLargestGradient = 1e18;

std::vector<float> Read(const Vector& vector) {
  return {vector.values().begin(), vector.values().end()};
}

void Write(const std::vector<float>& values, Vector* vector) {
  vector->mutable_values()->Assign(values.begin(), values.end());
}

bool AllBelow(const std::vector<float>& values, float bound) {
  return std::ranges::all_of(values, [&](float value) { return std::abs(value) < bound; });
}

Metrics MetricsOf(const Losses& losses, const Balanced& balanced, double rate, int64_t skipped) {
  return {{"loss_il", losses.imitation.value}, {"loss_rl", losses.reinforcement.value},
          {"norm_il", balanced.norm_il},       {"norm_rl", balanced.norm_rl},
          {"alpha_il", balanced.alpha_il},     {"alpha_rl", balanced.alpha_rl},
          {"cosine", balanced.cosine},         {"learning_rate", rate},
          {"skipped_updates", skipped}};
}

// It warms up, then falls, and stays low once the schedule is over. Updates count from 0.
double LearningRate(const Settings& settings, int64_t update) {
  return settings.learning_rate * std::min(1.0, (update + 1) / kWarmUpUpdates) *
         std::max(kLowestRate, 1 - settings.Progress(update)) /
         std::sqrt(1 + update / kSlowDownUpdates);
}

}  // namespace

void TrainedWeights::Begin(const Settings& settings, const std::vector<float>& initial,
                           v1::Checkpoint* checkpoint) {
  for (int i = 0; i <= settings.lag; ++i) Write(initial, checkpoint->add_weights());
  Write(initial, checkpoint->mutable_average());
}

absl::Status TrainedWeights::Check(const Settings& settings, size_t parameters,
                                   const v1::Checkpoint& checkpoint) {
  const auto fits = [&](const Vector& vector) { return vector.values_size() == parameters; };
  if (checkpoint.weights_size() == settings.lag + 1 && fits(checkpoint.average()) &&
      (checkpoint.moments().empty() || checkpoint.moments_size() == 2) &&
      std::ranges::all_of(checkpoint.weights(), fits) &&
      std::ranges::all_of(checkpoint.moments(), fits)) {
    return absl::OkStatus();
  }
  return Invalid("the checkpoint's weights do not fit its settings");
}

TrainedWeights::TrainedWeights(const Settings& settings, const Layout& layout,
                               const v1::Checkpoint& checkpoint)
    : settings_(settings),
      updates_(checkpoint.update()),
      average_(Read(checkpoint.average())),
      optimizer_{settings.optimizer, layout, checkpoint.steps()} {
  for (const Vector& moment : checkpoint.moments()) optimizer_.moments.push_back(Read(moment));
  for (const Vector& weights : checkpoint.weights()) {
    recent_.push_back(std::make_shared<const std::vector<float>>(Read(weights)));
  }
}

Metrics TrainedWeights::Update(const Losses& losses) {
  const Balanced balanced =
      BalanceGradients(losses.imitation.gradient, losses.reinforcement.gradient, settings_,
                       settings_.Progress(updates_));
  const double rate = LearningRate(settings_, updates_);
  std::vector<float> next = *current();
  // With the rate in its range, such a step cannot overflow.
  if (AllBelow(balanced.gradient, kLargestGradient)) optimizer_.Step(next, balanced.gradient, rate);
  const float share = 1 / (1 + settings_.average * updates_++);
  for (size_t i = 0; i < average_.size(); ++i) {
    average_[i] = (1 - share) * average_[i] + share * next[i];
  }
  recent_.push_back(std::make_shared<const std::vector<float>>(std::move(next)));
  recent_.pop_front();
  return MetricsOf(losses, balanced, rate, skipped());
}

Metrics TrainedWeights::NoUpdate() const { return MetricsOf({}, {}, 0, skipped()); }

void TrainedWeights::Save(v1::Checkpoint* checkpoint) const {
  checkpoint->set_update(updates_);
  checkpoint->clear_weights();
  for (const SharedWeights& weights : recent_) Write(*weights, checkpoint->add_weights());
  Write(average_, checkpoint->mutable_average());
  checkpoint->set_steps(optimizer_.steps);
  checkpoint->clear_moments();
  for (const std::vector<float>& moment : optimizer_.moments)
    Write(moment, checkpoint->add_moments());
}

}  // namespace kstep
