#include "common/policy/orthogonalize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/policy/orthogonalize.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that it is compiled for each target.
#include "common/policy/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {

// sums += leftᵀ · right
void AddProductOnTarget(const float* left, int depth, const float* right, int columns, int rows,
                        float* sums) {
  layer::AddOuterProducts(left, depth, right, columns, rows, sums);
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(AddProductOnTarget);

namespace {

using Matrix = std::vector<float>;

// leftᵀ · right, where both have `rows` rows.
Matrix Product(const Matrix& left, const Matrix& right, size_t rows) {
  const size_t depth = left.size() / rows, columns = right.size() / rows;
  Matrix product(depth * columns);
  HWY_DYNAMIC_DISPATCH(AddProductOnTarget)
  (left.data(), depth, right.data(), columns, rows, product.data());
  return product;
}

}  // namespace

// Five Newton–Schulz steps, X ← X (a + b XᵀX + c (XᵀX)²), with the coefficients of K. Jordan and
// colleagues' Muon (2024).
void Orthogonalize(std::span<float> matrix, int rows, int columns) {
  constexpr float kA = 3.4445, kB = -4.775, kC = 2.0315;
  // X stands upright, so that XᵀX is the smaller square, and has whole vectors in each row.
  const size_t tall = std::max(rows, columns), narrow = std::min(rows, columns);
  const size_t wide = (narrow + kWidthStep - 1) / kWidthStep * kWidthStep;
  const auto entry = [&](size_t r, size_t c) -> float& {
    return matrix[rows >= columns ? r * columns + c : c * columns + r];
  };
  double squares = 0;
  for (const double value : matrix) squares += value * value;
  if (squares == 0) return;
  const double scale = 1 / std::sqrt(squares);
  Matrix x(tall * wide), turned(x.size());
  for (size_t r = 0; r < tall; ++r) {
    for (size_t c = 0; c < narrow; ++c) x[r * wide + c] = entry(r, c) * scale;
  }
  for (int step = 0; step < 5; ++step) {
    const Matrix gram = Product(x, x, tall);
    Matrix factor = Product(gram, gram, wide);
    for (size_t i = 0; i < factor.size(); ++i) factor[i] = kB * gram[i] + kC * factor[i];
    for (size_t c = 0; c < wide; ++c) {
      factor[c * wide + c] += kA;
      for (size_t r = 0; r < tall; ++r) turned[c * tall + r] = x[r * wide + c];
    }
    x = Product(turned, factor, wide);
  }
  for (size_t r = 0; r < tall; ++r) {
    for (size_t c = 0; c < narrow; ++c) entry(r, c) = x[r * wide + c];
  }
}

}  // namespace kstep
#endif
