// The matrix step of the Muon optimizer, on Highway. It gives the same bits on any processor.
#pragma once

#include <span>

namespace kstep {

// Keeps the row-major matrix's singular vectors, and brings all but its smallest singular values
// to between about 0.7 and 1.2.
void Orthogonalize(std::span<float> matrix, int rows, int columns);

}  // namespace kstep
