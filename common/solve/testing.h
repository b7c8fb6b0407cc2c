// Graphs and brute force for this folder's tests.
#pragma once

#include "common/graph/generate.h"
#include "common/graph/testing.h"
#include "common/solve/scored_cut.h"

namespace kstep {

inline Graph AnyGraph(uint64_t seed, Range<int> nodes) {
  Random random({seed});
  return GenerateGraph(
      {.families = {{Family::kErdosRenyi, Family::kRegular, Family::kBarabasiAlbert, Family::kTorus,
                     Family::kGeometric, Family::kTriangulations}},
       .nodes = nodes,
       .p = {2.0 / (nodes.high + 2), 10.0 / (nodes.high + 10)},
       .degree = {3, 10},
       .weights = {{Weights::kUnit, Weights::kSigned, Weights::kUniform, Weights::kGaussian,
                    Weights::kHeavyTailed}}},
      random);
}

inline ScoredCut BruteForce(const Graph& graph) {
  ScoredCut best = {Sides(graph.vertices()), 0};
  for (uint32_t bits = 0; bits < (1u << graph.vertices()) / 2; ++bits) {
    ScoredCut answer = ScoredCut::Of(graph, SidesFromBits(bits, graph.vertices()));
    if (answer.cut > best.cut) best = std::move(answer);
  }
  return best;
}

}  // namespace kstep
