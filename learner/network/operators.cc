#include "learner/network/operators.h"

#include <torch/csrc/autograd/custom_function.h>

#include <bit>

#include "common/policy/layout.h"
#include "learner/network/kernels.h"

namespace kstep {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

float* Data(const at::Tensor& tensor) { return tensor.data_ptr<float>(); }

// An autograd context holds no pointers, but it does hold integers.
void Remember(AutogradContext* context, const Features* features) {
  context->saved_data["features"] = std::bit_cast<int64_t>(features);
}
const Features& Recall(AutogradContext* context) {
  return *std::bit_cast<const Features*>(context->saved_data["features"].toInt());
}

struct FusedGather : torch::autograd::Function<FusedGather> {
  static variable_list forward(AutogradContext* context, const at::Tensor& h,
                               const at::Tensor& slope, const Features* features) {
    const int64_t width = h.size(1), states = features->states();
    const at::Tensor factors = at::empty({h.size(0)}),
                     gathered = at::empty({h.size(0), kGathered * width}),
                     pooled = at::empty({states, kPooled * width});
    GatherForward(*features, width,
                  {Data(h), Data(slope), Data(factors), Data(gathered), Data(pooled)});
    context->save_for_backward({h, slope, factors, gathered, pooled});
    Remember(context, features);
    return {gathered, pooled};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor h = at::zeros_like(saved[0]), slope = at::zeros_like(saved[1]),
                     x = at::zeros_like(saved[0]), gathered = gradients[0].contiguous(),
                     pooled = gradients[1].contiguous();
    GatherBackward(Recall(context), h.size(1),
                   {Data(saved[0]), Data(saved[1]), Data(saved[2]), Data(saved[3]), Data(saved[4])},
                   {Data(h), Data(slope), Data(x), Data(gathered), Data(pooled)});
    return {h, slope, at::Tensor()};
  }
};

struct FusedActivate : torch::autograd::Function<FusedActivate> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& rows,
                            const at::Tensor& by_state, const Features* features) {
    at::Tensor active = at::empty_like(rows);
    ActivateForward(*features, rows.size(1), Data(rows), Data(by_state), Data(active));
    context->save_for_backward({active});
    Remember(context, features);
    return active;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const Features& features = Recall(context);
    const at::Tensor active = context->get_saved_variables()[0],
                     gradient = gradients[0].contiguous();
    const at::Tensor rows = at::empty_like(active);
    const at::Tensor by_state =
        at::empty({static_cast<int64_t>(features.states()), active.size(1)});
    ActivateBackward(features, active.size(1), Data(active), Data(gradient), Data(rows),
                     Data(by_state));
    return {rows, by_state, at::Tensor()};
  }
};

}  // namespace

at::Tensor Topology::Table(const at::Tensor& values, double fill) const {
  std::vector<int64_t> shape = values.sizes().vec();
  shape[0] = states * stride;
  const at::Tensor table = at::full(shape, fill, values.options()).index_copy_(0, places, values);
  shape[0] = stride;
  shape.insert(shape.begin(), states);
  return table.view(shape);
}

std::pair<at::Tensor, at::Tensor> Gather(const Topology& topology, const at::Tensor& h,
                                         const at::Tensor& slope) {
  if (topology.fused != nullptr) {
    const variable_list outputs = FusedGather::apply(h, slope, topology.fused);
    return {outputs[0], outputs[1]};
  }
  const at::Tensor x = h * (h.square().mean(1, /*keepdim=*/true) + kNormEpsilon).rsqrt();
  const at::Tensor others = x.index_select(0, topology.neighbors), zeros = at::zeros_like(h);
  const auto sum = [&](const at::Tensor& shares) {
    return zeros.index_add(0, topology.rows, others * shares.relu());
  };
  const at::Tensor offers =
      h.index_select(0, topology.neighbors).addcmul(topology.couplings, slope);
  const at::Tensor highest =
      zeros.scatter_reduce(0, topology.rows.unsqueeze(1).expand_as(offers), offers, "amax");
  return {at::cat({x, sum(topology.shares), sum(-topology.shares), highest}, 1),
          std::get<0>(topology.Table(x, kPoolFloor).topk(kPooled, 1)).flatten(1)};
}

at::Tensor Activate(const Topology& topology, const at::Tensor& rows, const at::Tensor& context) {
  if (topology.fused != nullptr) return FusedActivate::apply(rows, context, topology.fused);
  return (rows + context.index_select(0, topology.state_of_row)).relu();
}

}  // namespace kstep
