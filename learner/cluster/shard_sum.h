// Adds up an update's shards in the order of their indices, whatever order they come in, so that
// the sum always rounds the same way.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "learner/cluster/assembly.h"

namespace kstep {

// The mean over a batch's terms. With none, it is 0, and so is its gradient.
struct Loss {
  double value = 0;
  std::vector<float> gradient;
  int64_t terms = 0;  // Labelled states, or episodes.
  int64_t states = 0;
  int64_t screened = 0;
};

struct Losses {
  Loss imitation;
  Loss reinforcement;
};

class ShardSum {
 public:
  explicit ShardSum(const BatchShape& shape);

  // A shard that is early is held until its turn. Further copies are dropped.
  void Add(int index, v1::ShardGradient&& shard);

  // The first shard that has not been added.
  int next() const { return next_; }
  bool whole() const { return next_ == shape_.shards(); }

  Losses Take() &&;

 private:
  const BatchShape shape_;
  int next_ = 0;
  std::map<int, v1::ShardGradient> early_;
  Losses sums_;
};

}  // namespace kstep
