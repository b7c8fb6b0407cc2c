// A trained policy of any kind, as a model file holds it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace kstep {

enum class PolicyKind { kLookahead, kSweep, kWalk };
inline auto Names(PolicyKind) { return std::array{"lookahead", "sweep", "walk"}; }

struct Tensor {
  std::string name;
  std::vector<int> shape;
  std::vector<float> values;  // Row-major.

  bool operator==(const Tensor&) const = default;
};

// Where a tensor lies in a flat vector of weights.
struct Slot {
  std::string name;
  std::vector<int> shape;
  size_t offset = 0;
  size_t size = 0;

  bool operator==(const Slot&) const = default;
};

// The names and shapes of a network's tensors.
class Layout {
 public:
  void Add(std::string name, std::vector<int> shape);

  const std::vector<Slot>& slots() const { return slots_; }
  size_t size() const { return slots_.empty() ? 0 : slots_.back().offset + slots_.back().size; }

  // `weights` holds size() numbers.
  std::vector<Tensor> ToTensors(std::span<const float> weights) const;

  // Whether these have the same names and shapes, in the same order. A name such as "mix" also fits
  // "layers.0.mix", which is what PyTorch calls that tensor of our own network.
  bool Fits(const std::vector<Tensor>& tensors) const;

 private:
  std::vector<Slot> slots_;
};

struct Model {
  PolicyKind policy = PolicyKind::kLookahead;
  std::map<std::string, std::string> settings;  // What it was trained for, as flag text.
  int64_t updates = 0;
  std::vector<Tensor> tensors;

  // The tensors' values, end to end.
  std::vector<float> Weights() const;

  // The class of the PyTorch module whose weights it holds. Empty for our own networks.
  std::string Module() const { return settings.contains("network") ? settings.at("network") : ""; }

  bool operator==(const Model&) const = default;
};

// The weights of a model that must be of that policy and layout.
absl::StatusOr<std::vector<float>> WeightsOf(const Model& model, PolicyKind policy,
                                             const Layout& layout);

}  // namespace kstep
