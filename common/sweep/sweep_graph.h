// A graph as the sweep's kernels read it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/graph/graph.h"
#include "common/sweep/dense_matrix.h"
#include "common/sweep/lanes.h"

namespace kstep {

// The kernels apply one rule, and differ in how they find a vertex's field.
enum class Kernel {
  kWeighted,  // 32 replicas, one in each vector lane, on lists of edges.
  kUnit,      // The same where all weights are of one size: it adds bytes, and never multiplies.
  kDense,     // One replica, on a matrix. Only the vertices that change cost a row.
  kHuge,      // One replica, on lists of edges, where 32 would miss the cache at every edge.
};

// It depends on the graph alone, and not on the machine, so that answers do not either.
Kernel ChooseKernel(const Graph& graph);

// Vertices are put in the order of their visits, with like ones together: a kernel then keeps its
// coefficients in registers, and the processor foresees the length of each loop. A vertex's place
// in that order is its position.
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
    uint32_t begin;
    uint32_t end;
    uint32_t degree;
    uint32_t kind;
    uint32_t first_arc;
    // For kHuge: no edge joins two vertices of the groups from this one to the present one.
    uint32_t first_independent;
  };

  static constexpr uint32_t kLargestGroup = 1024;
  static constexpr float kLeastScale = 1e-30f;  // That of a vertex with no edges.

  // The graph must outlive its layout. Only for kUnit must the kernel suit the graph.
  explicit SweepGraph(const Graph& graph) : SweepGraph(graph, ChooseKernel(graph)) {}
  SweepGraph(const Graph& graph, Kernel kernel);

  int replicas() const {
    return kernel == Kernel::kDense || kernel == Kernel::kHuge ? 1 : kReplicas;
  }

  const Graph& graph;
  const Kernel kernel;
  std::vector<Vertex> vertices;  // By position.
  std::vector<float> scales;     // By position: sqrt(sum w^2), over the graph's largest |w|.
  // By position: -linear / scale in units of kFieldOne. Empty if the graph has no linear terms.
  std::vector<int16_t> biases;
  std::vector<Group> groups;
  std::vector<Kind> kinds;

  // For kWeighted and kHuge.
  std::vector<Arc> arcs;

  // For kUnit. Each position has a record of `unit_stride` bytes: a byte for each replica's x and,
  // if any weight is negative, another for each −x. An arc is the offset of the half that it reads.
  std::vector<uint32_t> unit_arcs;
  uint32_t unit_stride = kReplicas;
  std::vector<int16_t> unit_pulls;  // By position: the field from one level of one neighbour.

  // For kDense, whose positions are the vertices.
  std::optional<DenseMatrix> matrix;

  // What the sweep policy is told of the graph.
  float mean_sparseness = 0;
  float unevenness = 0;         // The root mean square of dominance.
  float short_cycle_share = 0;  // The share of short paths that lead where another has led.
  float sign_bias = 0;          // sum w / sum |w|.
  float bias_strength = 0;      // The mean of |linear| / scale.
};

}  // namespace kstep
