// The learner's own threads, which take leases of shards as a gradient worker does.
#pragma once

#include <thread>
#include <vector>

#include "common/process/queue.h"
#include "learner/cluster/exchange.h"

namespace kstep {

class GradientThreads {
 public:
  GradientThreads(const Task& task, Exchange& exchange, int threads);
  // Waits for the shards that are under way.
  ~GradientThreads();

 private:
  void Compute(const Order& order);

  const Task& task_;
  Exchange& exchange_;
  SharedWeights weights_;  // The latest. The exchange's lock guards it.
  Queue<Order> orders_;
  WorkerId id_;
  std::vector<std::jthread> threads_;  // Last, since they use the others.
};

}  // namespace kstep
