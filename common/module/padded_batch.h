// States as a PyTorch module sees them: the fields of a kstep.Batch.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "common/policy/states.h"

namespace kstep {

// Consecutive states of a batch, which must outlive it, each padded to the rows of the largest.
class PaddedBatch {
 public:
  PaddedBatch() = default;
  // Takes states from `first` on, at least one, for as long as they fit in `most_rows`.
  PaddedBatch(const States& states, size_t first, size_t most_rows);

  size_t first() const { return first_; }
  size_t end() const { return end_; }
  size_t size() const { return end_ - first_; }
  size_t width() const { return width_; }

  // The bytes of the field of this name, which is built only now. Empty if there is no such field.
  std::string Field(absl::string_view name) const;

  // Between `count` numbers for each row, and as many for each place, with 0 in the padding.
  std::vector<float> Pad(const float* rows, size_t count = 1, size_t stride = 1) const;
  std::vector<float> Unpad(std::span<const float> places) const;

 private:
  // Calls visit(place, row, unit) for each row, where `unit` is 1 over the typical coupling.
  template <typename Visit>
  void ForEachRow(Visit visit) const;
  // Calls visit(place, neighbour, coupling) for each edge from each end. Neighbours count from 0.
  template <typename Visit>
  void ForEachEdge(Visit visit) const;

  const States* states_ = nullptr;
  size_t first_ = 0, end_ = 0, width_ = 0;
};

}  // namespace kstep
