// The steps of a layer that follow the graph, as differentiable Torch operators (see layout.h).
#pragma once

#include <ATen/ATen.h>

#include <utility>

#include "common/policy/features.h"

namespace kstep {

// The shape of a batch of states.
struct Topology {
  // Set for the fused operators, which need nothing else. It must outlive the backward pass.
  const Features* fused = nullptr;

  int64_t states = 0;
  int64_t stride = 0;  // kPooled more than the most rows of any state.
  at::Tensor places;   // For each row, its place in a table of `states` by `stride`.

  at::Tensor state_of_row;
  at::Tensor rows, neighbors, couplings, shares;  // For each edge.

  // `values`, which has an entry for each row, laid out in that table, with `fill` elsewhere.
  at::Tensor Table(const at::Tensor& values, double fill) const;
};

// Returns `gathered`, for each row, and `pooled`, for each state.
std::pair<at::Tensor, at::Tensor> Gather(const Topology& topology, const at::Tensor& h,
                                         const at::Tensor& slope);

// relu(rows + the context of each row's state).
at::Tensor Activate(const Topology& topology, const at::Tensor& rows, const at::Tensor& context);

}  // namespace kstep
