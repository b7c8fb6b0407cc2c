// States from Python, one or a batch, and their labels on the way back.
#pragma once

#include <algorithm>
#include <memory>

#include "python/core/calls.h"

namespace kstep::python {

// Any k that is out of range stays so, for Check to refuse.
inline Query QueryOf(const Problem& problem, const Input<uint8_t>& sides, int64_t k, bool exactly,
                     const std::vector<Vertex>& frozen) {
  const int flips = static_cast<int>(std::clamp<int64_t>(k, 0, kMaxFlips + 1));
  return {&problem, View(sides), flips, exactly, frozen};
}

struct LabelArrays {
  LabelArrays(size_t states, size_t vertices, bool with_move_values)
      : improvements(states),
        first_moves(vertices),
        trajectories(vertices),
        move_values(with_move_values ? vertices : 0) {}

  PackedLabels view() {
    return {improvements.data(), first_moves.data(), trajectories.data(), move_values.data()};
  }
  nb::tuple Take() && {
    return nb::make_tuple(ToNumPy(std::move(improvements)), ToNumPy(std::move(first_moves)),
                          ToNumPy(std::move(trajectories)), ToNumPy(std::move(move_values)));
  }

  std::vector<double> improvements;
  std::vector<uint8_t> first_moves, trajectories;
  std::vector<double> move_values;
};

// A view of a kstep._batch.Batch. It keeps that object's arrays alive.
class Batch {
 public:
  explicit Batch(nb::handle batch);

  const PackedQueries& queries() const { return queries_; }
  absl::StatusOr<PackedBatch> Open(const PackedLabels& labels = {}) const {
    return PackedBatch::Open(queries_, labels, shared_);
  }

 private:
  template <typename T>
  std::span<const T> Field(nb::handle object, const char* name);

  std::vector<nb::ndarray<nb::ro>> arrays_;
  PackedQueries queries_;
  std::shared_ptr<const Problem> shared_;
};

}  // namespace kstep::python
