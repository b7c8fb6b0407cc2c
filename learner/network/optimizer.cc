#include "learner/network/optimizer.h"

#include <torch/optim/adam.h>
#include <torch/optim/sgd.h>

#include <algorithm>

#include "learner/network/guard.h"

namespace kstep {
namespace {

std::span<float> Values(const at::Tensor& tensor) {
  return {tensor.data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

std::vector<float> Copy(const at::Tensor& tensor) {
  return {Values(tensor).begin(), Values(tensor).end()};
}

}  // namespace

struct Optimizer::Torch {
  at::Tensor weights;
  std::unique_ptr<torch::optim::Optimizer> optimizer;

  // Null for SGD, and before the first step.
  torch::optim::AdamParamState* adam() const {
    if (optimizer->state().empty()) return nullptr;
    return dynamic_cast<torch::optim::AdamParamState*>(optimizer->state().begin()->second.get());
  }
};

Optimizer::Optimizer(OptimizerKind kind, size_t parameters, const OptimizerState& state)
    : torch_(std::make_unique<Torch>()), steps_(state.steps) {
  torch_->weights = at::zeros({static_cast<int64_t>(parameters)}).requires_grad_();
  torch_->weights.mutable_grad() = at::zeros_like(torch_->weights);
  const std::vector tensors = {torch_->weights};
  if (kind == OptimizerKind::kSgd) {
    torch_->optimizer = std::make_unique<torch::optim::SGD>(tensors, torch::optim::SGDOptions(1));
    return;
  }
  torch_->optimizer = std::make_unique<torch::optim::Adam>(
      tensors, torch::optim::AdamOptions(1).betas({0.9, 0.99}));
  if (state.moments.empty()) return;
  // Torch makes its state at the first step, under a key whose type depends on its version.
  torch_->optimizer->step();
  torch_->adam()->step(state.steps);
  std::ranges::copy(state.moments[0], Values(torch_->adam()->exp_avg()).begin());
  std::ranges::copy(state.moments[1], Values(torch_->adam()->exp_avg_sq()).begin());
}

Optimizer::~Optimizer() = default;

absl::StatusOr<std::vector<float>> Optimizer::Step(std::span<const float> weights,
                                                   std::span<const float> gradient,
                                                   double learning_rate) {
  return Guarded([&]() -> absl::StatusOr<std::vector<float>> {
    std::ranges::copy(weights, Values(torch_->weights).begin());
    std::ranges::copy(gradient, Values(torch_->weights.grad()).begin());
    torch_->optimizer->param_groups()[0].options().set_lr(learning_rate);
    torch_->optimizer->step();
    ++steps_;
    return Copy(torch_->weights);
  });
}

OptimizerState Optimizer::state() const {
  torch::optim::AdamParamState* adam = torch_->adam();
  if (adam == nullptr) return {steps_};
  return {steps_, {Copy(adam->exp_avg()), Copy(adam->exp_avg_sq())}};
}

}  // namespace kstep
