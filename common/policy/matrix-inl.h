// Matrix products on Highway. Lanes are columns, and each sum runs in one fixed order.
#if defined(KSTEP_POLICY_MATRIX_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_POLICY_MATRIX_INL_H_
#undef KSTEP_POLICY_MATRIX_INL_H_
#else
#define KSTEP_POLICY_MATRIX_INL_H_
#endif

#include <cmath>

#include "common/policy/shape.h"
#include "hwy/highway.h"

#ifndef KSTEP_UNROLLED
// A loop that must be unrolled, so that its vectors stay in registers.
#define KSTEP_UNROLLED(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); ++i)
#endif

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE::layer {
using namespace hwy::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

using Floats = CappedTag<float, kWidthStep>;
using Vector = Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int kLanes = MaxLanes(kFloats);

HWY_INLINE Vector Read(const float* from) { return LoadU(kFloats, from); }
HWY_INLINE void Write(Vector value, float* to) { StoreU(value, kFloats, to); }
HWY_INLINE void AddTo(Vector value, float* to) { Write(Add(Read(to), value), to); }
HWY_INLINE Vector All(float value) { return Set(kFloats, value); }

// a·b + c with one rounding, even on a processor that has no such instruction.
HWY_INLINE Vector Fused(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
  return MulAdd(a, b, c);
#else
  float x[kLanes], y[kLanes], z[kLanes];
  Write(a, x), Write(b, y), Write(c, z);
  for (int i = 0; i < kLanes; ++i) z[i] = std::fma(x[i], y[i], z[i]);
  return Read(z);
#endif
}

// Adds the upper half to the lower until one number is left.
template <typename Tag>
HWY_INLINE float Fold(Tag, Vec<Tag> value) {
  if constexpr (MaxLanes(Tag()) == 1) {
    return GetLane(value);
  } else {
    const Half<Tag> half;
    return Fold(half, Add(LowerHalf(half, value), UpperHalf(half, value)));
  }
}

// Keeps kWidthStep partial sums and folds them in one fixed order, however many vectors they take.
HWY_INLINE float Dot(const float* a, const float* b, int width) {
  constexpr int kParts = kWidthStep / kLanes;
  Vector sums[kParts];
  for (Vector& sum : sums) sum = All(0);
  for (int c = 0; c < width; c += kWidthStep) {
    for (int part = 0; part < kParts; ++part) {
      sums[part] = Fused(Read(a + c + part * kLanes), Read(b + c + part * kLanes), sums[part]);
    }
  }
  for (int half = kParts / 2; half > 0; half /= 2) {
    for (int part = 0; part < half; ++part) sums[part] = Add(sums[part], sums[part + half]);
  }
  return Fold(kFloats, sums[0]);
}

// Rows are multiplied this many at a time: enough to hide the latency of a multiply-add.
inline constexpr int kBlock = 8;

inline size_t WholeBlocks(size_t rows) { return (rows + kBlock - 1) / kBlock * kBlock; }

// The kernel of both products, for kRows × kVectors vectors of the result:
//   out(r, c) = finish(start(r, c) + Σ over i below `depth` of left(r, i) · right[i·columns + c])
template <int kRows, int kVectors>
HWY_INLINE void Tile(auto left, int depth, const float* right, int columns, int c, auto start,
                     auto finish) {
  Vector sums[kRows][kVectors];
  KSTEP_UNROLLED(r, kRows) KSTEP_UNROLLED(j, kVectors) sums[r][j] = start(r, c + j * kLanes);
  for (int i = 0; i < depth; ++i) {
    Vector row[kVectors];
    KSTEP_UNROLLED(j, kVectors) row[j] = Read(right + size_t{1} * i * columns + c + j * kLanes);
    KSTEP_UNROLLED(r, kRows) {
      const Vector factor = All(left(r, i));
      KSTEP_UNROLLED(j, kVectors) sums[r][j] = Fused(factor, row[j], sums[r][j]);
    }
  }
  KSTEP_UNROLLED(r, kRows) KSTEP_UNROLLED(j, kVectors) finish(r, c + j * kLanes, sums[r][j]);
}

template <int kRows>
HWY_INLINE void Tiles(auto left, int depth, const float* right, int columns, auto start,
                      auto finish) {
  // Two vectors side by side halve the loads, where there are registers for them.
  constexpr int kWide = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 2 : 1;
  int c = 0;
  for (; c + kWide * kLanes <= columns; c += kWide * kLanes) {
    Tile<kRows, kWide>(left, depth, right, columns, c, start, finish);
  }
  if (c < columns) Tile<kRows, 1>(left, depth, right, columns, c, start, finish);
}

// For kRows rows of `in`: finish(r, c, start(r, c) + in · matrix).
template <int kRows = kBlock>
HWY_INLINE void Multiply(const float* in, int depth, const float* matrix, int columns, auto start,
                         auto finish) {
  Tiles<kRows>([=](int r, int i) { return in[r * depth + i]; }, depth, matrix, columns, start,
               finish);
}

// sums += leftᵀ · right, where `left` is rows × depth and `right` is rows × columns.
HWY_INLINE void AddOuterProducts(const float* left, int depth, const float* right, int columns,
                                 int rows, float* sums) {
  const auto add = [&]<int kRows>(int first) HWY_ATTR {
    float* const part = sums + first * columns;
    Tiles<kRows>([=](int r, int i) { return left[size_t{1} * i * depth + first + r]; }, rows, right,
                 columns, [=](int r, int c) HWY_ATTR { return Read(part + r * columns + c); },
                 [=](int r, int c, Vector sum) HWY_ATTR { Write(sum, part + r * columns + c); });
  };
  const int whole = depth / kBlock * kBlock;
  for (int first = 0; first < whole; first += kBlock) add.template operator()<kBlock>(first);
  for (int first = whole; first < depth; ++first) add.template operator()<1>(first);
}

}  // namespace kstep::HWY_NAMESPACE::layer
HWY_AFTER_NAMESPACE();

#endif
