// How the sweep policy finds out which way to move its coefficients.
//
// In a run, 16 mirrored pairs of replicas add random offsets to the network's coefficients. An
// offset changes smoothly over the run and over the kinds of vertex. The offsets of the replicas
// that end with better cuts, less those of their mirror images, estimate the gradient of the reward
// in the coefficients, and the learner carries that back through the network. Perturbing the
// weights instead would add noise in hundreds of directions that this run says nothing about.
#pragma once

#include <cstdint>
#include <span>

#include "common/graph/random.h"
#include "common/sweep/sweep_graph.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

// Makes one run, and appends its rows to `rollouts`.
void Explore(const SweepGraph& swept, std::span<const float> parameters, int64_t sweeps,
             double perturbation, Random& random, v1::Rollouts& rollouts);

}  // namespace kstep
