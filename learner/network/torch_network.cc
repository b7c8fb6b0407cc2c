#include "learner/network/torch_network.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/cuda.h>

#include <algorithm>

#include "common/base/status.h"
#include "common/policy/highway_network.h"

namespace kstep {
namespace {

template <typename T>
at::Tensor Upload(const T* values, size_t count, at::Device device) {
  const auto type = std::is_integral_v<T> ? at::kInt : at::kFloat;
  const at::Tensor view =
      at::from_blob(const_cast<T*>(values), {static_cast<int64_t>(count)}, type);
  return view.to(device, std::is_integral_v<T> ? at::kLong : at::kFloat, false, /*copy=*/true);
}

template <typename T>
at::Tensor Upload(const std::vector<T>& values, at::Device device) {
  return Upload(values.data(), values.size(), device);
}

// Features, on the device. For pooling, the rows are laid out in a table, a state in each line.
struct Batch {
  Batch(const Features& features, at::Device device)
      : states(features.states()),
        inputs(Upload(features.inputs.data(), features.rows() * features.inputs_per_row, device)
                   .view({-1, features.inputs_per_row})),
        neighbors(Upload(features.neighbors, device)),
        couplings(Upload(features.couplings, device).unsqueeze(1)),
        shares(Upload(features.shares, device).unsqueeze(1)) {
    std::vector<uint32_t> of_edge, of_row, in_table;
    for (size_t state = 0; state < states; ++state) {
      stride =
          std::max<int64_t>(stride, features.starts[state + 1] - features.starts[state] + kPooled);
    }
    for (uint32_t state = 0, row = 0; state < states; ++state) {
      for (; row < features.starts[state + 1]; ++row) {
        of_edge.resize(features.offsets[row + 1], row);
        of_row.push_back(state);
        in_table.push_back(state * stride + row - features.starts[state]);
      }
    }
    row_of_edge = Upload(of_edge, device);
    state_of_row = Upload(of_row, device);
    places = Upload(in_table, device);
  }

  int64_t states, stride = 0;
  at::Tensor inputs, neighbors, couplings, shares, row_of_edge, state_of_row, places;
};

at::Tensor ApplyLayer(const Parameters<at::Tensor>::Layer& layer, const Batch& batch,
                      const at::Tensor& h) {
  const at::Tensor x = h * (h.square().mean(1, /*keepdim=*/true) + kNormEpsilon).rsqrt();
  const at::Tensor others = x.index_select(0, batch.neighbors), zeros = at::zeros_like(h);
  const auto sum = [&](const at::Tensor& shares) {
    return zeros.index_add(0, batch.row_of_edge, others * shares.relu());
  };
  const at::Tensor offers =
      h.index_select(0, batch.neighbors).addcmul(batch.couplings, layer.slope);
  const at::Tensor highest =
      zeros.scatter_reduce(0, batch.row_of_edge.unsqueeze(1).expand_as(offers), offers, "amax");
  const at::Tensor gathered = at::cat({x, sum(batch.shares), sum(-batch.shares), highest}, 1);
  const at::Tensor table =
      at::full({batch.states * batch.stride, h.size(1)}, kPoolFloor, h.options())
          .index_copy_(0, batch.places, x)
          .view({batch.states, batch.stride, -1});
  const at::Tensor pooled = std::get<0>(table.topk(kPooled, 1)).flatten(1);
  const at::Tensor context =
      at::addmm(layer.bias, pooled, layer.pool).index_select(0, batch.state_of_row);
  return at::addmm(h, at::addmm(context, gathered, layer.mix).relu(), layer.out);
}

class TorchNetwork final : public HighwayNetwork {
 public:
  TorchNetwork(Shape shape, at::Device device)
      : HighwayNetwork(shape), continuations_(shape.continuations), device_(device) {}

  absl::Status AddGradient(std::span<const float> weights, const States& states,
                           LossDerivative derivative, std::span<float> gradient) const override {
    Features features;
    ComputeFeatures(states, 0, states.size(), continuations_, &features);
    try {
      const at::Tensor flat = Upload(weights.data(), weights.size(), device_).requires_grad_();
      const at::Tensor scores = Forward(flat, Batch(features, device_));
      const at::Tensor slopes = scores.detach().cpu().clone();
      derivative(0, states.size(), {slopes.data_ptr<float>(), states.rows()});
      at::from_blob(gradient.data(), flat.sizes()) +=
          torch::autograd::grad({scores}, {flat}, {slopes.to(device_)})[0].cpu();
      return absl::OkStatus();
    } catch (const c10::Error& error) {
      return absl::InternalError(absl::StrCat("LibTorch: ", error.what_without_backtrace()));
    }
  }

 private:
  at::Tensor Forward(const at::Tensor& flat, const Batch& batch) const {
    const Parameters<at::Tensor> parameters = Arrange(info().layout, [&](const Slot& slot) {
      return flat.narrow(0, slot.offset, slot.size).view({slot.shape[0], slot.shape[1]});
    });
    at::Tensor h = batch.inputs.mm(parameters.embed);
    for (const auto& layer : parameters.layers) h = ApplyLayer(layer, batch, h);
    return h.mm(parameters.head).squeeze(1);
  }

  const bool continuations_;
  const at::Device device_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Network>> MakeTorchNetwork(Shape shape,
                                                                const std::string& device) {
  if (at::Device(device).is_cuda() && !torch::cuda::is_available()) {
    return absl::FailedPreconditionError("--device=cuda: no GPU was found");
  }
  return std::make_shared<TorchNetwork>(shape, at::Device(device));
}

}  // namespace kstep
