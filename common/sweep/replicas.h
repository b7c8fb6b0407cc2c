// The state of a sweep, and the two rules that move it. Every kernel gives the same results on
// every processor.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/graph/random.h"
#include "common/sweep/population.h"
#include "common/sweep/sweep_graph.h"

namespace kstep {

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
  static int16_t Stored(int index, float value) {
    // In this order, a value that is not a number gives a limit too.
    return static_cast<int16_t>(std::max(-kLimit, std::min(value, kLimit)) * One(index));
  }

  std::array<Lanes, kCount> lanes;
};

// What a visit does. One of the two is empty.
struct Stage {
  std::span<const Coefficients> coefficients;  // The rule above, for each kind of vertex.
  // Metropolis's rule, with a temperature for each position. Every x must be 1 or -1.
  std::span<const int16_t> temperatures;
};

// As many cuts of one graph as its kernel holds.
class Replicas {
 public:
  // Replica r starts with vertex v on the side of start[v]'s bit r, or with no `start`, at random.
  // The graph must outlive the replicas. Only Kernel::kHuge uses more than one thread, and their
  // number changes no result.
  static std::unique_ptr<Replicas> Create(const SweepGraph& swept, Random& random,
                                          std::span<const uint32_t> start = {}, int threads = 1);
  virtual ~Replicas() = default;

  // Sets the rule for the sweeps to come. What the stage points to must last as long.
  virtual void Prepare(const Stage& stage) { stage_ = stage; }

  // Visits every vertex once, in the order of their positions.
  virtual void Sweep() = 0;

  // The same. If there are several replicas, it adds to each one's score a number that rises with
  // its cut.
  virtual void SweepAndScore(PerReplica<float>& /*scores*/) { Sweep(); }

  // Rounds every x to its side, and takes the flips that gain, for a few sweeps.
  void Quench();

  // Makes each replica r a copy of what replica parents[r] is now.
  void Resample(const std::array<int, kReplicas>& parents);

  virtual Population population() = 0;

 protected:
  explicit Replicas(const SweepGraph& swept);

  // Brings whatever the kernel derives from x up to date.
  virtual void Publish() {}

  // The sides of a kernel with one replica, and no cut yet.
  Population OnlyReplica() const;

  // For each position in turn, a number for each replica.
  int16_t* positions() { return positions_[0].data(); }
  int16_t* memories() { return memories_[0].data(); }

  // A distribution's quantiles in a random order. A draw is a slice of them at a random place,
  // which costs one load. They are those that the stage's rule takes.
  const int16_t* draws() const;

  const SweepGraph& swept_;
  Stage stage_;
  uint64_t rng_state_ = 0;

 private:
  void Place(std::span<const uint32_t> sides);

  // Padded to whole blocks of a DenseMatrix.
  std::vector<Lanes> positions_;
  std::vector<Lanes> memories_;
};

inline constexpr int kDrawBits = 12;

// Steps the generator, and returns a place in Replicas::draws() with kReplicas of them from it on.
inline size_t NextDraw(uint64_t& rng_state) {
  rng_state = rng_state * 6364136223846793005 + 1442695040888963407;
  return rng_state >> (64 - kDrawBits);
}

// The kernels, for Create.
std::unique_ptr<Replicas> MakeLaneReplicas(const SweepGraph& swept);
std::unique_ptr<Replicas> MakeDenseReplica(const SweepGraph& swept);
std::unique_ptr<Replicas> MakeHugeReplica(const SweepGraph& swept, int threads);

}  // namespace kstep
