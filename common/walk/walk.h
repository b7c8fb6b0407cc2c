// A walk over a problem's answers, one move after another. A move is a flip, a reassignment within
// a group (two flips), or an exchange in a permutation (four).
#pragma once

#include <cstdint>
#include <functional>

#include "common/walk/kernel.h"

namespace kstep {

// What a walk has lately been like. Sizes are in its unit.
struct Experience {
  float ties = 0;     // The share of moves that changed nothing.
  float swing = 1;    // The mean size of the gain of two moves in a row.
  float repeats = 0;  // The mean count of flips of the variables chosen.
  float depth = 0;    // How far below the run's best it has stayed.
};

class Walk;

// Gives the rule for the next moves. `progress` goes from 0 to 1 over a run of `length` moves.
using Steering = std::function<WalkRule(const Walk& walk, float progress, int64_t length)>;

// A copy goes on by itself from the same state.
class Walk {
 public:
  // Told how many more moves were made, after every few. It returns whether to go on.
  using Pace = std::function<bool(int moves)>;

  // The layout must outlive the walk.
  explicit Walk(const WalkGraph& graph);

  // Each forgets all that went before but the unit. A start that breaks a group's constraint is
  // first changed to meet it.
  void StartAt(const Sides& sides, Random& random);
  void StartAtRandom(Random& random);

  // Climbs until that stops paying. It then measures the unit by a short tabu search.
  void Settle(const Pace& pace);

  // Makes `length` moves, or fewer if `pace` says so.
  void Run(const Steering& steering, int64_t length, const Pace& pace);

  // Takes up a rule whose sizes are in the walk's unit.
  void Adopt(WalkRule rule);
  // Makes one move by it.
  void Step() { MakeMoves(graph_, 1, state_); }

  Sides Present() const;
  // The best answer since the start, and its value on the layout's scale, up to a constant.
  Sides Best() const;
  double best_value() const { return state_.best; }

  const WalkGraph& graph() const { return graph_; }
  const WalkState& state() const { return state_; }
  const Experience& experience() const { return experience_; }
  // What a single move near a local optimum costs, in units. Penalties make it large.
  float wall() const { return wall_; }
  // A standard normal number that is drawn anew now and then, for steering to vary by.
  float mood() const { return mood_; }

 private:
  void Start(const Sides& by_slot, Random& random);
  void ChooseHolders(const Sides& by_slot, Random& random);
  void FillToCapacity(Sides& by_slot, Random& random) const;
  void MeasureUnit(const Pace& pace);
  void Learn();
  Sides ByVertex(const Sides& by_slot) const;

  const WalkGraph& graph_;
  WalkState state_;
  Experience experience_;
  float wall_ = 1;
  float mood_ = 0;
};

}  // namespace kstep
