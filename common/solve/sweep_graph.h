// A graph as the sweep kernel reads it.
#pragma once

#include <cstdint>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// A field, in units of its vertex's scale, is a 16-bit number with this value for one.
inline constexpr int kFieldOne = 1 << 12;

// Vertices are put in the order of their visits, with like ones together: the kernel then keeps
// its coefficients in registers, and the processor foresees the length of each loop.
struct SweepGraph {
  struct Arc {
    uint32_t position;  // Of the other end.
    // -w / scale in units of kFieldOne, twice over: 32 bits reach every lane in a plain load.
    int16_t pull[2];
  };

  // What the sweep policy is told of a vertex. Vertices that are nearly alike share a kind.
  struct Kind {
    float sparseness;  // 2 / sqrt(degree), for equal weights; in general 2 scale / sum |w|.
    float dominance;   // The log of the vertex's scale over its neighbours'.
  };

  // Consecutive positions with one kind and one degree.
  struct Group {
    uint32_t end;
    uint32_t degree;
    uint32_t kind;
  };

  static constexpr float kLeastScale = 1e-30f;  // That of a vertex with no edges.

  // The graph must outlive its layout.
  explicit SweepGraph(const Graph& graph);

  const Graph& graph;
  std::vector<Vertex> vertices;  // By position.
  std::vector<float> scales;     // By position: sqrt(sum w^2), over the graph's largest |w|.
  // By position: -linear / scale in units of kFieldOne. Empty if the graph has no linear terms.
  std::vector<int16_t> biases;
  std::vector<Arc> arcs;
  std::vector<Group> groups;
  std::vector<Kind> kinds;

  // What the sweep policy is told of the graph.
  float mean_sparseness = 0;
  float unevenness = 0;         // The root mean square of dominance.
  float short_cycle_share = 0;  // The share of short paths that lead where another has led.
  float sign_bias = 0;          // sum w / sum |w|.
};

}  // namespace kstep
