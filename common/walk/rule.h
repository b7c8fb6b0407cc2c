// The rule by which a walk picks its moves. It takes the move with the highest score:
//
//     score = gain + noise + Σ over the variables that it flips of (± lean − wear · count)
//             + hubs · size + regret
//     lean  = side + stay · (occupancy − ½) + trend · mean field
//
// The sign is + for a variable that turns on. A variable's count of flips, its occupancy (the share
// of the time that it was on) and its mean field all fade. docs/walk.md has the details.
#pragma once

namespace kstep {

// Sizes are in the walk's unit, which is the typical gain of two moves in a row.
struct WalkRule {
  // For how many moves, on average, a variable stays as it is after it was turned off or on.
  float tenure_off = 0;
  float tenure_on = 0;
  float noise = 0;  // The scale of Gumbel noise, so that moves are drawn from a softmax.
  float wear = 0;
  float fade = 1;  // The share of the memories that each new rule replaces.
  float side = 0;
  float stay = 0;
  float trend = 0;
  // For moving a group whose variable is in conflict with others, or that is empty.
  float regret = 0;
  float hubs = 0;  // For flipping a variable whose couplings are larger than most.
  // With an equality, gains count its penalty as at most this for a typical load.
  float stiffness = 1e30f;
  // How fast a price on load, which is a Lagrange multiplier, follows the excess.
  float price_rate = 0;
};

}  // namespace kstep
