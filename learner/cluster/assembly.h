// One update's units, put together from parts that come in any order and any number of times.
#pragma once

#include <vector>

#include "common/work/task.h"

namespace kstep {

class Assembly {
 public:
  Assembly(int units, bool needs_labels)
      : units_(units),
        has_rollouts_(units, false),
        has_labels_(units, !needs_labels),
        missing_rollouts_(units),
        missing_units_(units) {}

  // The first copy of a part is kept. These return true if the part finished its unit.
  bool Add(int index, v1::Rollouts&& rollouts) {
    if (has_rollouts_[index]) return false;
    has_rollouts_[index] = true;
    units_[index].rollouts = std::move(rollouts);
    --missing_rollouts_;
    return CountIfWhole(index);
  }
  bool Add(int index, v1::LabelledStates&& labelled) {
    if (has_labels_[index]) return false;
    has_labels_[index] = true;
    units_[index].labelled = std::move(labelled);
    return CountIfWhole(index);
  }

  bool has_all_rollouts() const { return missing_rollouts_ == 0; }
  bool whole() const { return missing_units_ == 0; }

  std::vector<Unit> Take() && { return std::move(units_); }

 private:
  bool CountIfWhole(int index) {
    if (!has_rollouts_[index] || !has_labels_[index]) return false;
    --missing_units_;
    return true;
  }

  std::vector<Unit> units_;
  std::vector<bool> has_rollouts_;
  std::vector<bool> has_labels_;
  int missing_rollouts_;
  int missing_units_;
};

}  // namespace kstep
