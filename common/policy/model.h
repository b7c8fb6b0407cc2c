// A trained policy of either kind, as a model file holds it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kstep {

enum class PolicyKind { kLookahead, kSweep };
inline auto Names(PolicyKind) { return std::array{"lookahead", "sweep"}; }

struct Tensor {
  std::string name;
  std::vector<int> shape;
  std::vector<float> values;  // Row-major.

  bool operator==(const Tensor&) const = default;
};

struct Model {
  PolicyKind policy = PolicyKind::kLookahead;
  std::map<std::string, std::string> settings;  // What it was trained for, as flag text.
  int64_t updates = 0;
  std::vector<Tensor> tensors;

  // The tensors' values, end to end.
  std::vector<float> Weights() const;

  bool operator==(const Model&) const = default;
};

}  // namespace kstep
