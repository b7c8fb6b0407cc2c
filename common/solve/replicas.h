// The sweep kernel: many cuts of one graph, one in each 16-bit vector lane. It computes in whole
// numbers alone, so its results are the same on every processor.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/random.h"
#include "common/solve/sweep_graph.h"

namespace kstep {

inline constexpr int kReplicas = 32;

// One number for each replica.
template <typename T>
struct alignas(64) PerReplica : std::array<T, kReplicas> {};
using Lanes = PerReplica<int16_t>;

// The cuts that the replicas hold.
struct Population {
  std::vector<uint32_t> sides;  // For each vertex, bit r is its side in replica r.
  PerReplica<double> cuts;

  Sides SidesOf(int replica) const;

  // The replicas, from the largest cut down.
  std::array<int, kReplicas> Ranking() const;
};

// A vertex holds a position x in [-1, 1], whose sign s is its side, and a memory m. With the field
// of its neighbours h = -(linear + sum w x(u)) / scale, and noise drawn evenly from [-1, 1], a
// visit sets
//
//   x' = clip(m + field h + position x + side s + noise_size noise)
//   m' = later_field h + later_position x + later_side s
//
// A coefficient lies within kLimit of 0, and is stored times its One.
struct Coefficients {
  enum Index { kField, kPosition, kSide, kNoise, kLaterField, kLaterPosition, kLaterSide, kCount };
  static constexpr float kLimit = 7.99f;
  // Whatever a coefficient multiplies, the product has this value for one.
  static constexpr int kSumOne = 1 << 9;
  static constexpr float One(int index) {
    return index == kField || index == kLaterField ? kSumOne * (32768 / kFieldOne) : kSumOne;
  }

  std::array<Lanes, kCount> lanes;
};

// A temperature, in units of its vertex's scale, is a 16-bit number with this value for one.
inline constexpr int kTemperatureOne = 1 << 13;

class Replicas {
 public:
  // Starts from random sides. The graph must outlive the replicas.
  Replicas(const SweepGraph& swept, Random& random);

  // Puts every replica at these sides.
  void Place(std::span<const uint8_t> sides);

  // One Metropolis sweep, with a temperature for each position. Every x must be 1 or -1.
  void Anneal(std::span<const int16_t> temperatures);

  // One sweep of the rule above, with coefficients for each kind of vertex.
  void Follow(std::span<const Coefficients> coefficients);

  // Rounds every x to its side, and takes the flips that gain, for a few sweeps.
  void Quench();

  // Makes each replica r a copy of what replica parents[r] is now.
  void Resample(const std::array<int, kReplicas>& parents);

  Population population() const;

 private:
  const SweepGraph& swept_;
  std::vector<Lanes> positions_;
  std::vector<Lanes> memories_;  // Empty until the first Follow.
  uint64_t rng_state_;
};

}  // namespace kstep
