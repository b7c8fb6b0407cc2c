#include "learner/cluster/shard_sum.h"

#include <algorithm>

namespace kstep {

ShardSum::ShardSum(const BatchShape& shape) : shape_(shape) {
  sums_.imitation.gradient.resize(shape.parameters);
  sums_.reinforcement.gradient.resize(shape.parameters);
}

void ShardSum::Add(int index, v1::ShardGradient&& shard) {
  if (index >= next_) early_.try_emplace(index, std::move(shard));
  while (const auto held = early_.extract(next_)) {
    const v1::ShardGradient& part = held.mapped();
    Loss& sum = shape_.HoldsLabels(next_++) ? sums_.imitation : sums_.reinforcement;
    std::transform(part.gradient().begin(), part.gradient().end(), sum.gradient.begin(),
                   sum.gradient.begin(), std::plus());
    sum.value += part.loss();
    sum.terms += part.terms();
    sum.states += part.states();
    sum.screened += part.screened();
  }
}

Losses ShardSum::Take() && {
  for (Loss* loss : {&sums_.imitation, &sums_.reinforcement}) {
    const float share = 1.0f / std::max<int64_t>(loss->terms, 1);
    loss->value *= share;
    for (float& derivative : loss->gradient) derivative *= share;
  }
  return std::move(sums_);
}

}  // namespace kstep
