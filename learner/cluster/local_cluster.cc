#include "learner/cluster/local_cluster.h"

#include <atomic>
#include <deque>

#include "common/base/status.h"

namespace kstep {
namespace {

class LocalCluster final : public Cluster {
 public:
  LocalCluster(const Task& task, const BatchShape& shape) : task_(task), shape_(shape) {}

  void Open(int64_t update, SharedWeights weights) override {
    open_.emplace_back(update, std::move(weights));
  }

  absl::StatusOr<Losses> Differentiate(SharedWeights weights, std::stop_token stop) override {
    const auto [update, for_actors] = open_.front();
    open_.pop_front();
    Assembly assembly(update, shape_);
    ShardSum sum(shape_);
    for (int unit = 0; unit < shape_.units; ++unit) {
      if (stop.stop_requested()) return Stopped();
      KSTEP_ASSIGN_OR_RETURN(ActorOutput output, task_.Act({update, unit}, *for_actors));
      assembly.Add(unit, std::move(output.rollouts));
      if (output.candidates) {
        KSTEP_ASSIGN_OR_RETURN(v1::LabelledStates labelled, Screen(*output.candidates));
        assembly.Add(unit, std::move(labelled));
      }
      while (const auto shard = assembly.Take(sum.next() + 1)) {
        KSTEP_ASSIGN_OR_RETURN(v1::ShardGradient gradient,
                               task_.Differentiate(shard->second, *weights));
        sum.Add(shard->first, std::move(gradient));
      }
    }
    ++updates_;
    return std::move(sum).Take();
  }

  ClusterStats stats() const override {
    return {.updates = updates_, .units = updates_ * shape_.units};
  }

 private:
  const Task& task_;
  const BatchShape shape_;
  std::deque<std::pair<int64_t, SharedWeights>> open_;
  std::atomic<int64_t> updates_ = 0;
};

}  // namespace

std::unique_ptr<Cluster> MakeLocalCluster(const Task& task, const BatchShape& shape) {
  return std::make_unique<LocalCluster>(task, shape);
}

}  // namespace kstep
