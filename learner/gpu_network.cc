#include "learner/gpu_network.h"

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/module/host.h"
#include "common/policy/highway_network.h"
#include "learner/network/torch_network.h"

namespace kstep {
namespace {

class SplitNetwork final : public HighwayNetwork {
 public:
  SplitNetwork(Shape shape, std::shared_ptr<const Network> gradients)
      : HighwayNetwork(shape), gradients_(std::move(gradients)) {}

  absl::Status AddGradient(std::span<const float> weights, const States& states,
                           LossDerivative derivative, std::span<float> gradient) const override {
    return gradients_->AddGradient(weights, states, derivative, gradient);
  }

 private:
  const std::shared_ptr<const Network> gradients_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Network>> OpenOursOnGpu(const Settings& settings) {
  if (settings.policy != PolicyKind::kLookahead) {
    return Invalid("--device=cuda is only for --policy=lookahead");
  }
#ifdef KSTEP_WITH_LIBTORCH
  return MakeTorchNetwork(settings.shape(), "cuda");
#else
  KSTEP_ASSIGN_OR_RETURN(
      const auto host,
      ModuleHost::StartIfNamed("kstep.networks:Lookahead", Device::kCuda,
                               absl::StrFormat("[%d, %d, %d]", settings.width, settings.layers,
                                               settings.continuations)));
  KSTEP_ASSIGN_OR_RETURN(auto module, host->Open(1, settings.torch_threads));
  return std::make_shared<SplitNetwork>(settings.shape(), std::move(module));
#endif
}

}  // namespace kstep
