#include "common/solve/trajectory.h"

#include <optional>

namespace kstep {

Trajectory::Trajectory(std::shared_ptr<const Problem> problem, Sides sides)
    : problem_(std::move(problem)),
      cut_(problem_->graph(), sides),
      value_(problem_->Objective(sides)),
      best_value_(value_),
      best_sides_(std::move(sides)) {}

double Trajectory::Flip(Vertex v) {
  const double sign = problem_->maximizes() ? 1 : -1, improvement = gain(v);
  cut_.Flip(v);
  visited_.insert(hash_ ^= Key(v));
  value_ += sign * improvement;
  if (sign * (value_ - best_value_) > 0) {
    // A record is counted afresh, so that rounding cannot make one.
    value_ = problem_->Objective(sides());
    if (sign * (value_ - best_value_) > 0) {
      best_value_ = value_;
      best_sides_ = sides();
    }
  }
  return improvement;
}

Vertex Trajectory::Choose(std::span<const double> scores, Random& random) const {
  for (const bool only_new : {true, false}) {
    std::optional<Vertex> best;
    uint64_t ties = 0;
    for (Vertex v = 0; v < scores.size(); ++v) {
      if ((best && scores[v] < scores[*best]) || (only_new && !IsNew(v))) continue;
      ties = best && scores[v] == scores[*best] ? ties + 1 : 1;
      if (random.Below(ties) == 0) best = v;
    }
    if (best) return *best;
  }
  return 0;
}

}  // namespace kstep
