#include "common/policy/model.h"

namespace kstep {

std::vector<float> Model::Weights() const {
  std::vector<float> weights;
  for (const Tensor& tensor : tensors) {
    weights.insert(weights.end(), tensor.values.begin(), tensor.values.end());
  }
  return weights;
}

}  // namespace kstep
