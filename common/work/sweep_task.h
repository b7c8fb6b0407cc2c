// The sweep policy's work unit: runs in which each replica has its own perturbed parameters.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/evaluation/draw.h"
#include "common/settings/settings.h"
#include "common/solve/replicas.h"
#include "common/work/task.h"

namespace kstep {

// Replica r and replica r + kMirroredPairs are perturbed in opposite directions.
inline constexpr int kMirroredPairs = kReplicas / 2;

// For each parameter, bit r is set if replica r has it raised, and clear if lowered. The learner
// draws these again for itself, so that only the cuts need to be sent.
std::vector<uint32_t> Perturbations(uint64_t seed, UnitId unit, int run);

std::vector<float> InitialSweepWeights(uint64_t seed);

// The graph as the solver would hand it to the policy: reduced, unless nothing would be left.
Graph CoreOf(const Graph& graph);

std::unique_ptr<Task> MakeSweepTask(const Settings& settings, ProblemSource graphs);

}  // namespace kstep
