#include "learner/cluster/assembly.h"

#include <algorithm>

namespace kstep {

Assembly::Assembly(int64_t update, const BatchShape& shape)
    : shape_(shape),
      shards_(shape.shards()),
      came_(shape.units),
      missing_rollouts_(shape.units),
      missing_units_(shape.units) {
  for (int i = 0; v1::Shard & shard : shards_) {
    const int first = i % shape.groups() * shape.shard_units;
    shard.set_update(update);
    shard.set_first_unit(first);
    missing_.push_back(std::min(shape.shard_units, shape.units - first));
    for (int part = 0; part < missing_.back(); ++part) {
      shape.HoldsLabels(i) ? void(shard.add_labelled()) : void(shard.add_rollouts());
    }
    ++i;
  }
}

v1::Shard* Assembly::Receive(int unit, int stream) {
  if (stream >= shape_.streams() || (came_[unit] >> stream & 1)) return nullptr;
  came_[unit] |= 1 << stream;
  missing_rollouts_ -= stream == 0;
  missing_units_ -= IsWhole(unit);
  const int index = stream * shape_.groups() + unit / shape_.shard_units;
  if (--missing_[index] == 0) ready_.insert(index);
  return &shards_[index];
}

bool Assembly::Add(int unit, v1::Rollouts&& rollouts) {
  v1::Shard* const shard = Receive(unit, 0);
  if (shard != nullptr) *shard->mutable_rollouts(unit % shape_.shard_units) = std::move(rollouts);
  return shard != nullptr && IsWhole(unit);
}

bool Assembly::Add(int unit, v1::LabelledStates&& labelled) {
  v1::Shard* const shard = Receive(unit, 1);
  if (shard != nullptr) *shard->mutable_labelled(unit % shape_.shard_units) = std::move(labelled);
  return shard != nullptr && IsWhole(unit);
}

std::optional<std::pair<int, v1::Shard>> Assembly::Take(int end) {
  if (ready_.empty() || *ready_.begin() >= end) return std::nullopt;
  const int index = ready_.extract(ready_.begin()).value();
  return std::pair(index, std::move(shards_[index]));
}

}  // namespace kstep
