#include "common/module/module_network.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <cstring>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "common/base/status.h"
#include "common/graph/random.h"
#include "nlohmann/json.hpp"

namespace kstep {
namespace {

// The rows of one call. They are enough to hide Python's overhead, and few enough for the caches.
constexpr size_t kRows = 4096, kRowsOnGpu = 65536;

absl::StatusOr<std::vector<float>> AskNumbers(ModuleChannel& channel, const ModuleRequest& request,
                                              size_t count) {
  KSTEP_ASSIGN_OR_RETURN(const std::string bytes, channel.Ask(request));
  if (bytes.size() != count * sizeof(float)) {
    return absl::InternalError("the module's parameters are not the same each time it is built");
  }
  std::vector<float> numbers(count);
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

bool AllFinite(std::span<const float> numbers) {
  return std::ranges::all_of(numbers, [](float x) { return std::isfinite(x); });
}

class ModuleNetwork final : public Network {
 public:
  explicit ModuleNetwork(ModuleOptions options)
      : options_(std::move(options)), rows_(options_.on_gpu ? kRowsOnGpu : kRows) {}

  absl::Status Describe() {
    return WithChannel([&](ModuleChannel& channel) -> absl::Status {
      KSTEP_ASSIGN_OR_RETURN(const std::string text, channel.Ask({ModuleCall::kDescribe}));
      const nlohmann::json json = nlohmann::json::parse(text);
      info_ = {json["name"], json["code"]};
      for (const nlohmann::json& tensor : json["tensors"]) info_.layout.Add(tensor[0], tensor[1]);
      return absl::OkStatus();
    });
  }

  const NetworkInfo& info() const override { return info_; }

  absl::StatusOr<std::vector<float>> InitialWeights(uint64_t seed) const override {
    std::vector<float> weights;
    KSTEP_RETURN_IF_ERROR(WithChannel([&](ModuleChannel& channel) -> absl::Status {
      KSTEP_ASSIGN_OR_RETURN(
          weights, AskNumbers(channel, {ModuleCall::kInitialWeights, seed}, info_.layout.size()));
      return absl::OkStatus();
    }));
    return weights;
  }

  absl::StatusOr<std::vector<float>> Scores(std::span<const float> weights,
                                            const States& states) const override {
    std::vector<float> all;
    KSTEP_RETURN_IF_ERROR(
        ForEachBatch(ModuleCall::kScores, weights, states,
                     [&](ModuleChannel&, const PaddedBatch&, const std::vector<float>& scores) {
                       all.insert(all.end(), scores.begin(), scores.end());
                       return absl::OkStatus();
                     }));
    return all;
  }

  absl::Status AddGradient(std::span<const float> weights, const States& states,
                           LossDerivative derivative, std::span<float> gradient) const override {
    const auto add = [&](ModuleChannel& channel, const PaddedBatch& batch,
                         std::vector<float>& scores) -> absl::Status {
      derivative(batch.first(), batch.end(), scores);
      const std::vector<float> slopes = batch.Pad(scores.data());
      KSTEP_ASSIGN_OR_RETURN(
          const std::vector<float> part,
          AskNumbers(channel, {ModuleCall::kBackward, 0, slopes, batch}, gradient.size()));
      if (!AllFinite(part)) return Invalid(info_.name, "'s gradient is NaN or infinite");
      for (size_t i = 0; i < part.size(); ++i) gradient[i] += part[i];
      return absl::OkStatus();
    };
    return ForEachBatch(ModuleCall::kForward, weights, states, add);
  }

 private:
  using UseScores =
      absl::FunctionRef<absl::Status(ModuleChannel&, const PaddedBatch&, std::vector<float>&)>;

  absl::Status ForEachBatch(ModuleCall call, std::span<const float> weights, const States& states,
                            UseScores use) const {
    for (size_t first = 0; first < states.size();) {
      const PaddedBatch batch(states, first, rows_);
      KSTEP_RETURN_IF_ERROR(WithChannel([&](ModuleChannel& channel) -> absl::Status {
        KSTEP_ASSIGN_OR_RETURN(
            const std::vector<float> places,
            AskNumbers(channel, {call, SeedOf(weights, states, batch), weights, batch},
                       batch.size() * batch.width()));
        std::vector<float> scores = batch.Unpad(places);
        if (!AllFinite(scores)) return Invalid(info_.name, " gave a score that is NaN or infinite");
        return use(channel, batch, scores);
      }));
      first = batch.end();
    }
    return absl::OkStatus();
  }

  // For dropout and the like. It comes from the arguments alone, so every worker draws the same.
  static uint64_t SeedOf(std::span<const float> weights, const States& states,
                         const PaddedBatch& batch) {
    uint64_t seed = 0;
    const auto mix = [&](double x) { seed = Random({seed, std::bit_cast<uint64_t>(x)}).Bits(); };
    for (size_t i = 0; i < weights.size(); i += 1 + weights.size() / 64) mix(weights[i]);
    for (const double gain : states.Of(batch.first(), states.gains)) mix(gain);
    return seed;
  }

  // A channel whose call failed is dropped, since it may be in any state.
  absl::Status WithChannel(absl::FunctionRef<absl::Status(ModuleChannel&)> use) const {
    absl::StatusOr<std::unique_ptr<ModuleChannel>> channel = nullptr;
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return in_use_ < options_.most_copies; });
    ++in_use_;
    if (!idle_.empty()) {
      channel = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();
    if (*channel == nullptr) channel = options_.connect();
    absl::Status status = channel.ok() ? use(**channel) : channel.status();
    lock.lock();
    if (status.ok()) idle_.push_back(*std::move(channel));
    --in_use_;
    freed_.notify_one();
    return status;
  }

  const ModuleOptions options_;
  const size_t rows_;
  NetworkInfo info_;
  mutable std::mutex mutex_;
  mutable std::condition_variable freed_;
  mutable std::vector<std::unique_ptr<ModuleChannel>> idle_ ABSL_GUARDED_BY(mutex_);
  mutable int in_use_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Network>> MakeModuleNetwork(ModuleOptions options) {
  auto network = std::make_shared<ModuleNetwork>(std::move(options));
  KSTEP_RETURN_IF_ERROR(network->Describe());
  return network;
}

}  // namespace kstep
