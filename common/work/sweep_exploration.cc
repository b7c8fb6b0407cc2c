#include "common/work/sweep_exploration.h"

#include <array>
#include <cmath>
#include <vector>

#include "common/solve/sweep_policy.h"
#include "common/work/evolution.h"

namespace kstep {
namespace {

using Outputs = SweepShape::Outputs;

// An offset is drawn at this many moments of a run, evenly spread, and is linear in between.
constexpr int kMoments = 5;
// It is a sum of one part for all vertices, and parts in proportion to the two numbers of a kind.
constexpr int kParts = 3;
constexpr float kSlope = 0.5;  // Those parts' size, for a kind one deviation from the mean.

// An offset adds or subtracts each of these. The rule is most sensitive to the total weight of h,
// and to that of x and s, so directions that keep those totals can be longer.
constexpr Outputs kDirections[] = {
    // h    x    s   noise  later: h, x, s
    {1.5, 0, 0, 0, 0, 0, 0}, {0, 0.7, 0, 0, 0, 0, 0}, {0, 0, 0, 1.5, 0, 0, 0},
    {2, 0, 0, 0, -2, 0, 0},  {0, 2, 0, 0, 0, -2, 0},  {0, 0, 1.5, 0, 0, 0, -1.5},
    {0, 1, -1, 0, 0, 1, -1}, {2, -1, 0, 0, 0, 0, 0}};

using Offset = std::array<std::array<Outputs, kParts>, kMoments>;

void AddMultiple(float factor, const Outputs& term, Outputs& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

Offset DrawOffset(Random& random) {
  Offset offset = {};
  for (auto& moment : offset) {
    for (Outputs& part : moment) {
      for (const Outputs& direction : kDirections)
        AddMultiple(random.Below(2) ? 1 : -1, direction, part);
    }
  }
  return offset;
}

struct Profile {
  float share = 0;                        // The kind's, of all the vertices' scales.
  std::array<float, kParts> parts = {1};  // How much of each part of an offset it gets.
};

std::vector<Profile> Profiles(const SweepGraph& swept) {
  std::vector<Profile> profiles(swept.kinds.size());
  float total = 0;
  for (const SweepGraph::Group& group : swept.groups) {
    for (uint32_t i = group.begin; i < group.end; ++i) {
      profiles[group.kind].share += swept.scales[i];
      total += swept.scales[i];
    }
  }
  for (Profile& profile : profiles) profile.share /= total;
  for (const int part : {1, 2}) {
    const auto number = [&](size_t k) {
      return part == 1 ? swept.kinds[k].sparseness : swept.kinds[k].dominance;
    };
    constexpr float kLeastVariance = 0.01;
    float mean = 0, variance = kLeastVariance;
    for (size_t k = 0; k < profiles.size(); ++k) mean += profiles[k].share * number(k);
    for (size_t k = 0; k < profiles.size(); ++k)
      variance += profiles[k].share * (number(k) - mean) * (number(k) - mean);
    for (size_t k = 0; k < profiles.size(); ++k)
      profiles[k].parts[part] = kSlope * (number(k) - mean) / std::sqrt(variance);
  }
  return profiles;
}

// The policy with its offsets. Copy r + kMirroredPairs subtracts what copy r adds.
class PerturbedPolicy final : public Rule {
 public:
  PerturbedPolicy(const SweepGraph& swept, std::span<const float> parameters, float size,
                  Random& random)
      : swept_(swept),
        parameters_(parameters),
        size_(size),
        profiles_(Profiles(swept)),
        coefficients_(swept.kinds.size()) {
    for (Offset& offset : offsets_) offset = DrawOffset(random);
  }

  // Gives the replicas of the next run the copies from `first` on.
  void Assign(int first) { first_ = first; }

  Stage At(double progress, double sweeps) override {
    const int before = std::min(static_cast<int>(progress * (kMoments - 1)), kMoments - 2);
    const auto along = static_cast<float>(progress * (kMoments - 1) - before);
    for (size_t kind = 0; kind < coefficients_.size(); ++kind) {
      const Outputs own = SweepOutputs(parameters_, SweepInputs(swept_, kind, progress, sweeps));
      for (int replica = 0; replica < swept_.replicas(); ++replica) {
        const int copy = first_ + replica;
        const Offset& offset = offsets_[copy % kMirroredPairs];
        Outputs moved = own;
        for (int part = 0; part < kParts; ++part) {
          const float factor =
              (copy < kMirroredPairs ? size_ : -size_) * profiles_[kind].parts[part];
          AddMultiple(factor * (1 - along), offset[before][part], moved);
          AddMultiple(factor * along, offset[before + 1][part], moved);
        }
        for (int i = 0; i < Coefficients::kCount; ++i)
          coefficients_[kind].lanes[i][replica] = Coefficients::Stored(i, moved[i]);
      }
    }
    return {.coefficients = coefficients_};
  }

  void Report(std::span<const double> cuts, double sweeps, v1::Rollouts& rollouts) const {
    const auto ranks = Ranks(cuts);
    for (int moment = 0; moment < kMoments; ++moment) {
      std::array<Outputs, kParts> better = {};
      for (int r = 0; r < kMirroredPairs; ++r) {
        // The reward is the rank squared, because a solve keeps only its best replicas.
        const auto lead = static_cast<float>(ranks[r] * ranks[r] -
                                             ranks[r + kMirroredPairs] * ranks[r + kMirroredPairs]);
        for (int part = 0; part < kParts; ++part)
          AddMultiple(lead, offsets_[r][moment][part], better[part]);
      }
      for (size_t kind = 0; kind < profiles_.size(); ++kind) {
        const auto [share, parts] = profiles_[kind];
        Outputs advantage = {};
        for (int part = 0; part < kParts; ++part)
          AddMultiple(share * parts[part] / (part > 0 ? kSlope * kSlope : 1), better[part],
                      advantage);
        const auto inputs = SweepInputs(swept_, kind, moment / (kMoments - 1.0), sweeps);
        rollouts.mutable_sweep_inputs()->Add(inputs.begin(), inputs.end());
        rollouts.mutable_sweep_advantages()->Add(advantage.begin(), advantage.end());
      }
    }
  }

 private:
  const SweepGraph& swept_;
  const std::span<const float> parameters_;
  const float size_;
  const std::vector<Profile> profiles_;
  std::array<Offset, kMirroredPairs> offsets_;
  std::vector<Coefficients> coefficients_;
  int first_ = 0;
};

}  // namespace

void Explore(const SweepGraph& swept, std::span<const float> parameters, int64_t sweeps,
             double perturbation, Random& random, v1::Rollouts& rollouts) {
  PerturbedPolicy policy(swept, parameters, static_cast<float>(perturbation), random);
  std::vector<double> cuts;
  while (cuts.size() < kReplicas) {
    policy.Assign(cuts.size());
    Budget budget;
    const Population population = RunReplicas(swept, policy, {sweeps}, budget, random);
    cuts.insert(cuts.end(), population.cuts.begin(), population.cuts.begin() + population.size);
  }
  policy.Report(cuts, sweeps, rollouts);
}

}  // namespace kstep
