// The numbers that the sweep's kernels share.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace kstep {

inline constexpr int kReplicas = 32;

// One number for each replica.
template <typename T>
struct alignas(64) PerReplica : std::array<T, kReplicas> {};
using Lanes = PerReplica<int16_t>;

// A field, in units of its vertex's scale, is a 16-bit number with this value for one.
inline constexpr int kFieldOne = 1 << 12;

// A temperature, in the same units, has this value for one.
inline constexpr int kTemperatureOne = 1 << 13;

// The unit and dense kernels show a vertex's neighbours its x times this, rounded.
inline constexpr int kUnitLevels = 3;
inline constexpr int kDenseLevels = 1;

// An x as a byte, from −127 to 127, so that the two sides weigh the same.
inline int8_t HighByte(int16_t x) { return static_cast<int8_t>((x >> 8) - (x >> 15)); }

// The nearest 16-bit number, which must be in range.
inline int16_t Nearest16(double x) { return static_cast<int16_t>(x + std::copysign(0.5, x)); }

}  // namespace kstep
