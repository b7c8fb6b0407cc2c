// The one source of chance. Library generators add entropy or differ between builds.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <numbers>
#include <utility>

namespace kstep {

// The first part of a generator's key. It keeps the states of each purpose apart, whatever the
// seeds.
enum Stream : uint64_t {
  kInitialWeightsStream = 1,
  kTrainingStream,
  kLabelPoolStream,
  kValidationStream,
  kReportStream,
};

// A counter-based generator: draw n is a hash (SplitMix64's) of the key and n.
class Random {
 public:
  // Keys that differ in any part give independent streams: Random({seed, update, unit}).
  Random(std::initializer_list<uint64_t> key) {
    for (const uint64_t part : key) counter_ = Mix(counter_ + kStep + Mix(part + kStep));
  }

  uint64_t Bits() { return Mix(counter_ += kStep); }

  // Uniform in [0, bound).
  uint64_t Below(uint64_t bound) { return (static_cast<__uint128_t>(Bits()) * bound) >> 64; }

  // Uniform in [0, 1).
  double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }

  // Uniform in the logarithm. Both ends are above 0.
  double LogUniform(double low, double high) { return low * std::pow(high / low, Uniform()); }

  double Gaussian() {
    const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  template <typename Items>
  const auto& Pick(const Items& items) {
    return items[Below(std::size(items))];
  }

  template <typename Items>
  void Shuffle(Items& items) {
    for (size_t i = std::size(items); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  static uint64_t Mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  uint64_t counter_ = 0;
};

}  // namespace kstep
