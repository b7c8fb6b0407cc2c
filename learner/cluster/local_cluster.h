// A cluster of no workers: the training loop's thread does their work, and gets the same results.
#pragma once

#include <memory>

#include "learner/cluster/cluster.h"

namespace kstep {

// `task` must outlive it.
std::unique_ptr<Cluster> MakeLocalCluster(const Task& task, const BatchShape& shape);

}  // namespace kstep
