// A local search that the user's own policy steps. Python's Environment is a batch of them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "common/graph/cut.h"
#include "common/graph/problem.h"

namespace kstep {

// It remembers every state that it has been in, by a 64-bit hash.
class Trajectory {
 public:
  // `sides` has a 0 or a 1 for each variable.
  Trajectory(std::shared_ptr<const Problem> problem, Sides sides);

  // Returns what the flip adds to the cut, or takes from the energy.
  double Flip(Vertex v);

  double gain(Vertex v) const { return problem_->Improvement(cut_.gains()[v]); }
  const Sides& sides() const { return cut_.sides(); }
  const Sides& best_sides() const { return best_sides_; }
  // Cuts or energies. Where weights are not whole, the first carries the rounding of every flip.
  double value() const { return value_; }
  double best_value() const { return best_value_; }

  // Whether flipping v would lead to a state that it has not been in.
  bool IsNew(Vertex v) const { return !visited_.contains(hash_ ^ Key(v)); }

  // The flip with the highest score among those, or among all if there are none. `random` breaks
  // ties. No score is NaN.
  Vertex Choose(std::span<const double> scores, Random& random) const;

 private:
  static uint64_t Key(Vertex v) { return Random({v}).Bits(); }

  std::shared_ptr<const Problem> problem_;
  Cut cut_;
  double value_, best_value_;
  Sides best_sides_;
  uint64_t hash_ = 0;  // The keys of the vertices that differ from the start, XORed.
  absl::flat_hash_set<uint64_t> visited_ = {0};
};

}  // namespace kstep
