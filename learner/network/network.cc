#include "learner/network/network.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <dlfcn.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/cuda.h>
#include <torch/version.h>

#include <algorithm>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/base/names.h"
#include "common/policy/features.h"
#include "learner/network/guard.h"
#include "learner/network/operators.h"
#include "learner/network/staging.h"

namespace kstep {
namespace {

// Finite, since −∞ gives NaN gradients.
constexpr float kMasked = -1e9;

at::Device TorchDevice(Device device) { return device == Device::kCuda ? at::kCUDA : at::kCPU; }
at::ScalarType Real(Backend backend) { return backend.double_precision ? at::kDouble : at::kFloat; }

// A batch of states on its way to the device.
class StagedStates {
 public:
  StagedStates(Backend backend, const States& states, Staging& staging)
      : real_(Real(backend)), fused_(backend.fused && backend.device == Device::kCpu) {
    ComputeFeatures(states, 0, states.size(), &features_);
    for (size_t state = 0; state < states.size(); ++state) {
      stride_ = std::max<int64_t>(stride_, states.rows(state) + kPooled);
    }
    const size_t rows = states.rows(), edges = fused_ ? 0 : states.neighbors.size();
    inputs_ = staging.Reserve<float>(rows * kInputs);
    places_ = staging.Reserve<int64_t>(rows);
    state_of_row_ = staging.Reserve<int64_t>(rows);
    rows_ = staging.Reserve<int64_t>(edges);
    neighbors_ = staging.Reserve<int64_t>(edges);
    couplings_ = staging.Reserve<float>(edges);
    shares_ = staging.Reserve<float>(edges);
  }

  bool empty() const { return features_.states() == 0; }
  size_t table_size() const { return features_.states() * stride_; }

  // Returns each row's place in the table.
  std::span<const int64_t> Fill(Staging& staging) const {
    std::ranges::copy(features_.inputs, staging.Host<float>(inputs_).begin());
    const std::span places = staging.Host<int64_t>(places_);
    const std::span state_of_row = staging.Host<int64_t>(state_of_row_);
    for (size_t state = 0, row = 0; state < features_.states(); ++state) {
      for (; row < features_.starts[state + 1]; ++row) {
        places[row] = state * stride_ + row - features_.starts[state];
        state_of_row[row] = state;
      }
    }
    if (fused_) return places;
    const auto rows = staging.Host<int64_t>(rows_).begin();
    for (size_t row = 0; row < features_.rows(); ++row) {
      std::fill(rows + features_.offsets[row], rows + features_.offsets[row + 1], row);
    }
    std::ranges::copy(features_.neighbors, staging.Host<int64_t>(neighbors_).begin());
    std::ranges::copy(features_.couplings, staging.Host<float>(couplings_).begin());
    std::ranges::copy(features_.shares, staging.Host<float>(shares_).begin());
    return places;
  }

  at::Tensor Inputs(const Staging& staging) const {
    return staging[inputs_].view({-1, kInputs}).to(real_);
  }

  Topology Layout(const Staging& staging) const {
    Topology topology{.states = static_cast<int64_t>(features_.states()),
                      .stride = stride_,
                      .places = staging[places_]};
    if (fused_) {
      topology.fused = &features_;
      return topology;
    }
    topology.state_of_row = staging[state_of_row_];
    topology.rows = staging[rows_];
    topology.neighbors = staging[neighbors_];
    topology.couplings = staging[couplings_].to(real_).unsqueeze(1);
    topology.shares = staging[shares_].to(real_).unsqueeze(1);
    return topology;
  }

 private:
  const at::ScalarType real_;
  const bool fused_;
  Features features_;
  int64_t stride_ = 0;
  Staging::Part inputs_, places_, state_of_row_, rows_, neighbors_, couplings_, shares_;
};

// Views of the flat weights, each a leaf of the autograd graph.
std::vector<at::Tensor> Split(Shape shape, const at::Tensor& weights) {
  std::vector<at::Tensor> tensors;
  for (const Slot& slot : Slots(shape)) {
    const int64_t offset = weights.storage_offset() + static_cast<int64_t>(slot.offset);
    tensors.push_back(weights.as_strided({slot.rows, slot.columns}, {slot.columns, 1}, offset)
                          .detach()
                          .requires_grad_());
  }
  return tensors;
}

at::Tensor Scores(const Parameters<at::Tensor>& parameters, const at::Tensor& inputs,
                  const Topology& topology) {
  at::Tensor h = inputs.mm(parameters.embed);
  for (const auto& layer : parameters.layers) {
    const auto [gathered, pooled] = Gather(topology, h, layer.slope);
    const at::Tensor context = at::addmm(layer.bias, pooled, layer.pool);
    h = at::addmm(h, Activate(topology, gathered.mm(layer.mix), context), layer.out);
  }
  return h.mm(parameters.head).squeeze(1);
}

class PreparedBatch {
 public:
  PreparedBatch(Shape shape, Backend backend, const TrainingStates& batch)
      : shape_(shape),
        real_(Real(backend)),
        episodes_(batch.reinforcement.episodes),
        clip_(batch.reinforcement.clip),
        labelled_(backend, batch.imitation.states, staging_),
        played_(backend, batch.reinforcement.states, staging_),
        weights_(staging_.Reserve<float>(CountWeights(shape))),
        label_mask_(staging_.Reserve<float>(labelled_.table_size())),
        moves_(staging_.Reserve<int64_t>(batch.reinforcement.rows.size())),
        probabilities_(staging_.Reserve<float>(batch.reinforcement.rows.size())),
        advantages_(staging_.Reserve<float>(batch.reinforcement.rows.size())) {
    staging_.Allocate(TorchDevice(backend.device));
    const std::span mask = staging_.Host<float>(label_mask_);
    std::ranges::fill(mask, kMasked);
    const std::span labelled_places = labelled_.Fill(staging_);
    for (size_t row = 0; row < labelled_places.size(); ++row) {
      if (batch.imitation.optimal[row]) mask[labelled_places[row]] = 0;
    }
    const std::span places = played_.Fill(staging_);
    const TrainingStates::Reinforcement& moves = batch.reinforcement;
    std::ranges::transform(moves.rows, staging_.Host<int64_t>(moves_).begin(),
                           [&](uint32_t row) { return places[row]; });
    std::ranges::copy(moves.probabilities, staging_.Host<float>(probabilities_).begin());
    std::ranges::copy(moves.advantages, staging_.Host<float>(advantages_).begin());
  }

  Losses Differentiate(std::span<const float> weights) {
    std::ranges::copy(weights, staging_.Host<float>(weights_).begin());
    staging_.Upload();
    const std::vector<at::Tensor> leaves = Split(shape_, staging_[weights_].to(real_));
    const Parameters<at::Tensor> parameters = Arrange(leaves);

    // Each loss, then its gradient. They come back in one copy, the only wait on the device.
    std::vector<at::Tensor> results;
    const auto append = [&](const at::Tensor& loss) {
      results.push_back(loss.detach().view(1));
      for (const at::Tensor& part : torch::autograd::grad({loss}, leaves)) {
        results.push_back(part.reshape(-1));
      }
    };
    if (!labelled_.empty()) append(ImitationLoss(parameters));
    if (!played_.empty()) append(ReinforcementLoss(parameters));
    const at::Tensor flat =
        results.empty() ? at::empty({0}, at::kDouble) : at::cat(results).cpu().to(at::kDouble);

    const double* next = flat.data_ptr<double>();
    const auto take = [&](const StagedStates& states) {
      if (states.empty()) return Loss{0, std::vector<float>(weights.size())};
      const double* loss = std::exchange(next, next + 1 + weights.size());
      return Loss{*loss, {loss + 1, next}};
    };
    return {take(labelled_), take(played_)};
  }

 private:
  // A table of log π, a state in each row.
  at::Tensor LogPolicy(const Parameters<at::Tensor>& parameters, const StagedStates& states) const {
    const Topology topology = states.Layout(staging_);
    const at::Tensor scores = Scores(parameters, states.Inputs(staging_), topology);
    return topology.Table(scores, kMasked).log_softmax(1);
  }

  at::Tensor ImitationLoss(const Parameters<at::Tensor>& parameters) const {
    const at::Tensor log_policy = LogPolicy(parameters, labelled_);
    return -(log_policy + staging_[label_mask_].view_as(log_policy)).logsumexp(1).mean();
  }

  at::Tensor ReinforcementLoss(const Parameters<at::Tensor>& parameters) const {
    const at::Tensor chosen =
        LogPolicy(parameters, played_).view(-1).index_select(0, staging_[moves_]);
    const at::Tensor ratio = chosen.exp() / staging_[probabilities_];
    const at::Tensor advantages = staging_[advantages_];
    const at::Tensor clipped = ratio.clamp(1 - clip_, 1 + clip_);
    return at::minimum(ratio * advantages, clipped * advantages).sum() / -episodes_;
  }

  const Shape shape_;
  const at::ScalarType real_;
  const int64_t episodes_;
  const double clip_;
  Staging staging_;
  const StagedStates labelled_, played_;
  const Staging::Part weights_, label_mask_, moves_, probabilities_, advantages_;
};

}  // namespace

absl::Status StartTorch(Device device, int threads) {
  return Guarded([&] {
    at::set_num_threads(threads);
    if (device == Device::kCuda && !torch::cuda::is_available()) {
      return absl::FailedPreconditionError(at::Context::hasCUDART()
                                               ? "--device=cuda: no GPU was found"
                                               : "--device=cuda: no GPU can be used, since this "
                                                 "LibTorch has no CUDA (see docs/building.md)");
    }
    return absl::OkStatus();
  });
}

std::string DescribeKernels(Device device) {
  std::string description =
      absl::StrCat("LibTorch " TORCH_VERSION " on ", absl::UnparseFlag(device));
  const std::string configuration = at::show_config();
  for (const absl::string_view line : absl::StrSplit(configuration, '\n')) {
    if (absl::StrContains(line, "CPU capability")) {
      absl::StrAppend(&description, ",", line.substr(line.rfind(' ')));
    }
  }
  // Debian's LibTorch uses whichever BLAS is installed.
  if (void* core_name = dlsym(RTLD_DEFAULT, "openblas_get_corename")) {
    absl::StrAppend(&description, ", OpenBLAS ", reinterpret_cast<const char* (*)()>(core_name)());
  }
  return description;
}

absl::StatusOr<LossFunction> PrepareLosses(Shape shape, Backend backend,
                                           const TrainingStates& batch) {
  return Guarded([&]() -> absl::StatusOr<LossFunction> {
    return [prepared = std::make_shared<PreparedBatch>(shape, backend, batch)](auto weights) {
      return Guarded([&]() -> absl::StatusOr<Losses> { return prepared->Differentiate(weights); });
    };
  });
}

absl::StatusOr<std::vector<float>> ScoreRowsInTorch(Shape shape, Backend backend,
                                                    std::span<const float> weights,
                                                    const States& states) {
  return Guarded([&]() -> absl::StatusOr<std::vector<float>> {
    const at::NoGradGuard no_gradients;
    Staging staging;
    const StagedStates staged(backend, states, staging);
    const Staging::Part flat = staging.Reserve<float>(weights.size());
    staging.Allocate(TorchDevice(backend.device));
    staged.Fill(staging);
    std::ranges::copy(weights, staging.Host<float>(flat).begin());
    staging.Upload();
    const at::Tensor scores = Scores(Arrange(Split(shape, staging[flat].to(Real(backend)))),
                                     staged.Inputs(staging), staged.Layout(staging))
                                  .to(at::kCPU, at::kFloat);
    return std::vector(scores.data_ptr<float>(), scores.data_ptr<float>() + scores.numel());
  });
}

}  // namespace kstep
