#include "learner/cluster/gradient_threads.h"

#include <pthread.h>

namespace kstep {

GradientThreads::GradientThreads(const Task& task, Exchange& exchange, int threads)
    : task_(task), exchange_(exchange), orders_(Leases::kMostHeld * threads) {
  id_ = exchange.AddGradientThreads(threads, [this](Order order) {
    order.weights = weights_ = order.weights ? order.weights : weights_;
    orders_.Push(std::move(order));
  });
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this] {
      pthread_setname_np(pthread_self(), "gradients");  // For top and profilers.
      while (const std::optional<Order> order = orders_.Pop()) Compute(*order);
    });
  }
}

GradientThreads::~GradientThreads() {
  exchange_.Remove(id_);
  orders_.Close();
}

void GradientThreads::Compute(const Order& order) {
  const Time start = Time::clock::now();
  absl::StatusOr<v1::ShardGradient> gradient = task_.Differentiate(*order.shard, *order.weights);
  if (!gradient.ok()) return exchange_.Abort(gradient.status());
  const std::chrono::duration<double> time = Time::clock::now() - start;
  exchange_.Deliver(id_, order.lease, *std::move(gradient), time.count());
}

}  // namespace kstep
