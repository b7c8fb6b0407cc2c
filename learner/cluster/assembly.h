// One update's shards, put together from parts of units that come in any order and any number of
// times.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/work/task.h"

namespace kstep {

// How an update's batch is cut. Each group of `shard_units` units has a shard for its rollouts, and
// one for its labels, if there are any. All shards of rollouts come first: they arrive sooner and
// take longer, so the short shards are left to fill the gaps at the end.
struct BatchShape {
  int streams() const { return 1 + has_labels; }
  int groups() const { return (units + shard_units - 1) / shard_units; }
  int shards() const { return groups() * streams(); }
  bool HoldsLabels(int shard) const { return shard >= groups(); }

  int units = 1;
  int shard_units = 1;
  bool has_labels = false;
  size_t parameters = 0;  // The length of a gradient.
};

class Assembly {
 public:
  Assembly(int64_t update, const BatchShape& shape);

  // The first copy of a part is kept. These return true if the part finished its unit.
  bool Add(int unit, v1::Rollouts&& rollouts);
  bool Add(int unit, v1::LabelledStates&& labelled);

  bool has_all_rollouts() const { return missing_rollouts_ == 0; }
  bool whole() const { return missing_units_ == 0; }

  // Hands out each shard once: the first that is whole, if its index is below `end`.
  std::optional<std::pair<int, v1::Shard>> Take(int end);

 private:
  // The shard that wants this part of the unit, or null if it has it already.
  v1::Shard* Receive(int unit, int stream);
  bool IsWhole(int unit) const { return came_[unit] == (1 << shape_.streams()) - 1; }

  const BatchShape shape_;
  std::vector<v1::Shard> shards_;
  std::vector<int> missing_;   // For each shard, its parts that have not come.
  std::vector<uint8_t> came_;  // For each unit, a bit for each stream.
  std::set<int> ready_;
  int missing_rollouts_;
  int missing_units_;
};

}  // namespace kstep
