#include "common/sweep/sweep_graph.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "common/base/huge_pages.h"
#include "common/graph/random.h"
#include "common/sweep/largest_size.h"
#include "common/sweep/order.h"

namespace kstep {
namespace {

// A matrix pays from this many vertices, and this share of all pairs joined.
constexpr Vertex kFewestDense = 512;
constexpr double kLeastDensity = 0.125;
constexpr double kLeastUnitDensity = 0.3;  // The unit kernel is harder to beat.
// Up to this many vertices, 32 replicas fit a cache in any order.
constexpr Vertex kMostCached = 1 << 15;
// On a larger graph, vertices are sorted only within blocks of this many, so as to keep their
// locality.
constexpr Vertex kLocalBlock = 1 << 12;
// A graph with more short cycles has clusters, which only merging many replicas can move.
constexpr float kMostHugeCycles = 0.03;
// The unit kernel's sums then fit a lane, and its pulls are right to 2%.
constexpr uint32_t kLargestUnitDegree = 3000;
// With no more edges than this, no partial sum of a field can pass the range of a lane.
constexpr uint32_t kSafeDegree = 63;

// A linear term is no part of a vertex's scale, unless it would not fit a lane otherwise.
constexpr double kLargestBias = 7;

constexpr int kBins = 17;  // For each of the two numbers of a kind.

bool SuitsUnitKernel(const Graph& graph) {
  const auto weights = graph.weights();
  if (weights.empty() || graph.vertices() > UINT32_MAX / sizeof(Lanes)) return false;
  const double size = std::abs(weights[0]);
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    if (graph.degree(v) > kLargestUnitDegree) return false;
  }
  return std::ranges::all_of(weights, [&](double weight) { return std::abs(weight) == size; });
}

// Its inverse is finite.
double LargestWeight(const Graph& graph) {
  constexpr double kLeast = std::numeric_limits<double>::min();
  return std::max(LargestSize(graph.weights(), kLeast),
                  LargestSize(graph.linear(), kLeast) / kLargestBias);
}

// Sets the kinds and the graph's own features, and each vertex's scale and kind.
void Classify(double unit, std::vector<float>& scales, std::vector<uint32_t>& kind_of,
              SweepGraph& swept) {
  const Graph& graph = swept.graph;
  const double inverse = 1 / unit;
  std::vector<float> sizes(graph.vertices()), inverse_scales(graph.vertices());
  double sum = 0, size = 0, biases = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    double squares = 0, own_size = 0;
    for (const double weight : graph.weights(v)) {
      sum += weight * inverse;
      own_size += std::abs(weight * inverse);
      squares += (weight * inverse) * (weight * inverse);
    }
    const double scale =
        std::max(std::sqrt(squares), std::abs(graph.linear(v)) * inverse / kLargestBias);
    scales[v] = std::max(static_cast<float>(scale), SweepGraph::kLeastScale);
    inverse_scales[v] = 1 / scales[v];
    sizes[v] = static_cast<float>(own_size);
    size += own_size;
    biases += std::abs(graph.linear(v)) * inverse / scales[v];
  }
  struct Bin {
    double sparseness = 0, dominance = 0;
    uint32_t members = 0, kind = 0;
  };
  std::vector<Bin> bins(kBins * kBins);
  double sparseness_sum = 0, dominance_squares = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const auto neighbors = graph.neighbors(v);
    const auto weights = graph.weights(v);
    double echo = 0;
    for (size_t i = 0; i < neighbors.size(); ++i)
      echo += (weights[i] * inverse) * (weights[i] * inverse) * inverse_scales[neighbors[i]];
    const double sparseness = 2 * scales[v] / std::max(sizes[v], scales[v]);
    const double dominance = std::log(std::clamp(echo / scales[v], 0.14, 7.0));
    kind_of[v] = Nearest16(8 * sparseness) * kBins + Nearest16(4 * dominance + 8);
    Bin& bin = bins[kind_of[v]];
    bin.sparseness += sparseness;
    bin.dominance += dominance;
    ++bin.members;
    sparseness_sum += sparseness;
    dominance_squares += dominance * dominance;
  }
  for (Bin& bin : bins) {
    if (bin.members == 0) continue;
    bin.kind = swept.kinds.size();
    swept.kinds.push_back({static_cast<float>(bin.sparseness / bin.members),
                           static_cast<float>(bin.dominance / bin.members)});
  }
  for (uint32_t& kind : kind_of) kind = bins[kind].kind;
  if (size > 0) {
    swept.mean_sparseness = static_cast<float>(sparseness_sum / graph.vertices());
    swept.unevenness = static_cast<float>(std::sqrt(dominance_squares / graph.vertices()));
    swept.sign_bias = static_cast<float>(sum / size);
    swept.bias_strength = static_cast<float>(biases / graph.vertices());
  }
}

// From a sample of the paths of one and two edges. It is 0 in a tree and 1/4 in a square lattice.
float ShortCycleShare(const Graph& graph) {
  constexpr int kSamples = 64;
  constexpr size_t kBranches = 12;
  const auto some_neighbors = [&](Vertex v) {
    return graph.neighbors(v).last(std::min<size_t>(graph.degree(v), kBranches));
  };
  Random random({0});
  std::vector<int> reached_in(graph.vertices(), -1);
  int paths = 0, repeats = 0;
  for (int sample = 0; sample < std::min<size_t>(kSamples, graph.vertices()); ++sample) {
    const auto reach = [&](Vertex v) {
      ++paths;
      repeats += std::exchange(reached_in[v], sample) == sample;
    };
    const auto start = static_cast<Vertex>(random.Below(graph.vertices()));
    for (const Vertex near : some_neighbors(start)) {
      reach(near);
      for (const Vertex far : some_neighbors(near)) {
        if (far != start) reach(far);
      }
    }
  }
  return static_cast<float>(repeats) / std::max(paths, 1);
}

// Sets the vertices' order and their groups.
void Arrange(std::span<const uint32_t> kind_of, SweepGraph& swept) {
  const Graph& graph = swept.graph;
  const Vertex n = graph.vertices();
  std::vector<Vertex>& order = swept.vertices;
  order.resize(n);
  std::iota(order.begin(), order.end(), 0);
  const bool huge = swept.kernel == Kernel::kHuge;
  std::vector<uint32_t> colours;
  if (swept.kernel != Kernel::kDense) {
    colours = Colours(graph);
    const bool large = n > kMostCached && !huge;
    if (auto local = large ? LocalOrder(graph) : std::nullopt) order = *std::move(local);
    const auto kind = [&](Vertex v) { return kind_of[v]; };
    const auto degree = [&](Vertex v) { return graph.degree(v); };
    const auto colour = [&](Vertex v) { return colours[v]; };
    // The last key counts most.
    for (Vertex first = 0, block = large ? kLocalBlock : n; first < n; first += block) {
      const std::span part = std::span(order).subspan(first, std::min(block, n - first));
      if (!huge) CountingSort(part, colour);
      CountingSort(part, kind);
      CountingSort(part, degree);
      if (huge) CountingSort(part, colour);
    }
  }
  uint32_t arcs = 0, first_independent = 0;
  for (uint32_t i = 0; i < n; ++i) {
    const Vertex v = order[i];
    const bool new_colour = huge && i > 0 && colours[v] != colours[order[i - 1]];
    if (new_colour) first_independent = swept.groups.size();
    if (i == 0 || new_colour || swept.groups.back().degree != graph.degree(v) ||
        swept.groups.back().kind != kind_of[v] ||
        i - swept.groups.back().begin == SweepGraph::kLargestGroup) {
      swept.groups.push_back({i, i, graph.degree(v), kind_of[v], arcs, first_independent});
    }
    ++swept.groups.back().end;
    arcs += graph.degree(v);
  }
}

// Calls link(arc, vertex, other end's position, weight) for each arc. It reads the graph in the
// graph's own order, since writes that miss the cache cost less than reads.
template <typename Link>
void ForEachArc(const SweepGraph& swept, Link link) {
  const Graph& graph = swept.graph;
  std::vector<uint32_t> position_of(graph.vertices()), first_arc(graph.vertices());
  for (const SweepGraph::Group& group : swept.groups) {
    for (uint32_t i = group.begin; i < group.end; ++i) {
      position_of[swept.vertices[i]] = i;
      first_arc[swept.vertices[i]] = group.first_arc + (i - group.begin) * group.degree;
    }
  }
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const auto neighbors = graph.neighbors(v);
    const auto weights = graph.weights(v);
    for (uint32_t i = 0; i < neighbors.size(); ++i)
      link(first_arc[v] + i, v, position_of[neighbors[i]], weights[i]);
  }
}

void MakeArcs(double unit, std::span<const float> scale_of, SweepGraph& swept) {
  swept.arcs = ZerosOnHugePages<SweepGraph::Arc>(2 * swept.graph.edges());
  const double inverse = 1 / unit;
  ForEachArc(swept, [&](uint32_t arc, Vertex v, uint32_t other, double weight) {
    const int16_t pull = Nearest16(-weight * inverse / scale_of[v] * kFieldOne);
    swept.arcs[arc] = {other, {pull, pull}};
  });
  // Sums saturate. In a random order they drift straight towards their total; in the order of the
  // ids they might saturate one way and then turn back.
  Random random({0});
  for (const SweepGraph::Group& group : swept.groups) {
    for (uint32_t i = 0; i < group.end - group.begin && group.degree > kSafeDegree; ++i) {
      std::span row =
          std::span(swept.arcs).subspan(group.first_arc + i * group.degree, group.degree);
      random.Shuffle(row);
    }
  }
}

void MakeUnitArcs(double unit, SweepGraph& swept) {
  const auto weights = swept.graph.weights();
  if (std::ranges::any_of(weights, [](double weight) { return weight < 0; }))
    swept.unit_stride *= 2;
  swept.unit_arcs.resize(weights.size());
  ForEachArc(swept, [&](uint32_t arc, Vertex, uint32_t other, double weight) {
    swept.unit_arcs[arc] = other * swept.unit_stride + (weight < 0) * kReplicas;
  });
  const double size = std::abs(weights[0]) / unit;
  for (const float scale : swept.scales)
    swept.unit_pulls.push_back(Nearest16(std::min(size / scale, 1.0) * kFieldOne / kUnitLevels));
}

}  // namespace

Kernel ChooseKernel(const Graph& graph) {
  const Vertex n = graph.vertices();
  const double density = 2.0 * graph.edges() / n / n;
  const bool may_be_dense = n >= kFewestDense && n <= DenseMatrix::kMostVertices;
  if (may_be_dense && density >= kLeastUnitDensity) return Kernel::kDense;
  if (n > kMostCached && ShortCycleShare(graph) < kMostHugeCycles && !LocalOrder(graph))
    return Kernel::kHuge;
  if (SuitsUnitKernel(graph)) return Kernel::kUnit;
  return may_be_dense && density >= kLeastDensity ? Kernel::kDense : Kernel::kWeighted;
}

SweepGraph::SweepGraph(const Graph& graph, Kernel kernel) : graph(graph), kernel(kernel) {
  const double unit = LargestWeight(graph);
  std::vector<float> scale_of(graph.vertices());
  std::vector<uint32_t> kind_of(graph.vertices());
  Classify(unit, scale_of, kind_of, *this);
  short_cycle_share = ShortCycleShare(graph);
  Arrange(kind_of, *this);
  scales.reserve(vertices.size());
  for (const Vertex v : vertices) {
    scales.push_back(scale_of[v]);
    if (!graph.linear().empty())
      biases.push_back(Nearest16(-graph.linear(v) / unit / scale_of[v] * kFieldOne));
  }
  if (kernel == Kernel::kDense) {
    matrix.emplace(graph, scales, unit);
  } else if (kernel == Kernel::kUnit) {
    MakeUnitArcs(unit, *this);
  } else {
    MakeArcs(unit, scale_of, *this);
  }
}

}  // namespace kstep
