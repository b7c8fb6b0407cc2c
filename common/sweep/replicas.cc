#include "common/sweep/replicas.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/base/huge_pages.h"

namespace kstep {
namespace {

constexpr int kDraws = 1 << kDrawBits;
constexpr int kQuenchSweeps = 3;

// The first few are at the end again.
using Table = std::array<int16_t, kDraws + kReplicas>;

Table Tabulate(double (*quantile)(double)) {
  std::array<int, kDraws> order;
  std::iota(order.begin(), order.end(), 0);
  Random({0}).Shuffle(order);
  Table table;
  for (size_t i = 0; i < table.size(); ++i) {
    table[i] = static_cast<int16_t>(quantile((order[i % kDraws] + 0.5) / kDraws));
  }
  return table;
}

int16_t OnSide(bool side) { return side ? INT16_MIN : INT16_MAX; }

size_t StateSize(const SweepGraph& swept) {
  return (swept.vertices.size() * swept.replicas() + DenseMatrix::kBlock) / kReplicas + 1;
}

}  // namespace

std::unique_ptr<Replicas> Replicas::Create(const SweepGraph& swept, Random& random,
                                           std::span<const uint32_t> start, int threads) {
  std::unique_ptr<Replicas> replicas = swept.kernel == Kernel::kDense ? MakeDenseReplica(swept)
                                       : swept.kernel == Kernel::kHuge
                                           ? MakeHugeReplica(swept, threads)
                                           : MakeLaneReplicas(swept);
  replicas->rng_state_ = random.Bits();
  std::vector<uint32_t> drawn(start.empty() ? swept.vertices.size() : 0);
  for (uint32_t& word : drawn) word = random.Bits();
  replicas->Place(start.empty() ? drawn : start);
  return replicas;
}

Replicas::Replicas(const SweepGraph& swept)
    : swept_(swept),
      positions_(ZerosOnHugePages<Lanes>(StateSize(swept))),
      memories_(ZerosOnHugePages<Lanes>(StateSize(swept))) {}

void Replicas::Place(std::span<const uint32_t> sides) {
  if (swept_.replicas() == 1) {
    for (size_t i = 0; i < sides.size(); ++i)
      positions()[i] = OnSide(sides[swept_.vertices[i]] & 1);
  } else {
    // Masks in place of shifts let the compiler use vectors.
    Lanes bits;
    for (int r = 0; r < kReplicas; ++r) bits[r] = static_cast<int16_t>(1 << r % 16);
    for (size_t i = 0; i < sides.size(); ++i) {
      const uint32_t word = sides[swept_.vertices[i]];
      const auto low = static_cast<int16_t>(word), high = static_cast<int16_t>(word >> 16);
      for (int r = 0; r < 16; ++r) positions_[i][r] = OnSide(low & bits[r]);
      for (int r = 16; r < kReplicas; ++r) positions_[i][r] = OnSide(high & bits[r]);
    }
  }
  Publish();
}

void Replicas::Quench() {
  for (Lanes& lanes : positions_) {
    for (int16_t& x : lanes) x = OnSide(x < 0);
  }
  Publish();
  const std::vector<int16_t> frozen(swept_.vertices.size());
  Prepare({.temperatures = frozen});
  for (int sweep = 0; sweep < kQuenchSweeps; ++sweep) Sweep();
  stage_ = {};
}

void Replicas::Resample(const std::array<int, kReplicas>& parents) {
  std::vector<std::pair<int, int>> moves;
  for (int r = 0; r < kReplicas; ++r) {
    if (parents[r] != r) moves.emplace_back(r, parents[r]);
  }
  for (std::vector<Lanes>* state : {&positions_, &memories_}) {
    for (Lanes& lanes : *state) {
      const Lanes before = lanes;
      for (const auto& [child, parent] : moves) lanes[child] = before[parent];
    }
  }
  Publish();
}

Population Replicas::OnlyReplica() const {
  Population population = {.sides = std::vector<uint32_t>(swept_.vertices.size()), .size = 1};
  for (size_t i = 0; i < swept_.vertices.size(); ++i)
    population.sides[swept_.vertices[i]] = positions_[i / kReplicas][i % kReplicas] < 0;
  return population;
}

const int16_t* Replicas::draws() const {
  // Times a temperature, these are in the units of Metropolis's loss.
  static const Table exponentials = Tabulate([](double p) { return -2048 * std::log(p); });
  static const Table noise = Tabulate([](double p) { return 32768 * (2 * p - 1); });
  return (stage_.coefficients.empty() ? exponentials : noise).data();
}

}  // namespace kstep
