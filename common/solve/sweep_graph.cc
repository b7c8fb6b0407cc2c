#include "common/solve/sweep_graph.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "common/graph/random.h"

namespace kstep {
namespace {

// Vertices move only within blocks of this many, so that a huge graph keeps its locality.
constexpr Vertex kBlock = 1 << 15;
// With no more edges than this, no partial sum of a field can pass the range of a lane.
constexpr uint32_t kSafeDegree = 63;

// A linear term is no part of a vertex's scale, unless it would not fit a lane otherwise.
constexpr double kLargestBias = 7;

constexpr int kBins = 17;  // For each of the two numbers of a kind.

double LargestWeight(const Graph& graph) {
  double largest = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    for (const double weight : graph.weights(v)) largest = std::max(largest, std::abs(weight));
  }
  for (const double term : graph.linear())
    largest = std::max(largest, std::abs(term) / kLargestBias);
  return largest > 0 ? largest : 1;
}

std::vector<float> Scales(const Graph& graph, double unit) {
  std::vector<float> scales(graph.vertices());
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    double squares = 0;
    for (const double weight : graph.weights(v)) squares += (weight / unit) * (weight / unit);
    const double scale =
        std::max(std::sqrt(squares), std::abs(graph.linear(v)) / unit / kLargestBias);
    scales[v] = std::max(static_cast<float>(scale), SweepGraph::kLeastScale);
  }
  return scales;
}

// Fills in the kinds and the graph's own features, and returns each vertex's kind.
std::vector<uint32_t> Classify(std::span<const float> scales, double unit, SweepGraph& swept) {
  const Graph& graph = swept.graph;
  struct Bin {
    double sparseness = 0, dominance = 0;
    uint32_t members = 0, kind = 0;
  };
  std::vector<Bin> bins(kBins * kBins);
  std::vector<uint32_t> kind_of(graph.vertices());
  double sum = 0, size = 0, sparseness_sum = 0, dominance_squares = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    double own_size = 0, echo = 0;
    for (uint32_t i = 0; i < graph.degree(v); ++i) {
      const double weight = graph.weights(v)[i] / unit;
      sum += weight;
      own_size += std::abs(weight);
      echo += weight * weight / scales[graph.neighbors(v)[i]];
    }
    const double sparseness = 2 * scales[v] / std::max<double>(own_size, scales[v]);
    const double dominance = std::log(std::clamp(echo / scales[v], 0.14, 7.0));
    kind_of[v] = std::lround(8 * sparseness) * kBins + std::lround(4 * dominance + 8);
    Bin& bin = bins[kind_of[v]];
    bin.sparseness += sparseness;
    bin.dominance += dominance;
    ++bin.members;
    size += own_size;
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
  }
  return kind_of;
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

// A greedy colouring. Vertices of one colour share no edge, so their visits can overlap in time.
std::vector<uint8_t> Colours(const Graph& graph) {
  std::vector<uint8_t> colours(graph.vertices());
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    uint64_t taken = 0;
    for (const Vertex u : graph.neighbors(v)) {
      if (u > v) break;
      taken |= uint64_t{1} << colours[u];
    }
    colours[v] = std::min(std::countr_one(taken), 63);
  }
  return colours;
}

}  // namespace

SweepGraph::SweepGraph(const Graph& graph) : graph(graph), vertices(graph.vertices()) {
  const Vertex n = graph.vertices();
  const double unit = LargestWeight(graph);
  const std::vector<float> scale_of = Scales(graph, unit);
  const std::vector<uint32_t> kind_of = Classify(scale_of, unit, *this);
  const std::vector<uint8_t> colours = Colours(graph);
  short_cycle_share = ShortCycleShare(graph);

  std::vector<uint32_t> position_of(n);
  std::vector<uint64_t> keys;
  for (Vertex first = 0; first < n; first += kBlock) {
    keys.clear();
    for (Vertex v = first; v < std::min(n, first + kBlock); ++v) {
      const uint64_t key = (uint64_t{graph.degree(v)} * kBins * kBins + kind_of[v]) * 64;
      keys.push_back((key + colours[v]) * kBlock + v - first);
    }
    std::ranges::sort(keys);
    for (uint32_t i = 0; i < keys.size(); ++i) {
      vertices[first + i] = first + keys[i] % kBlock;
      position_of[vertices[first + i]] = first + i;
    }
  }

  Random random({0});
  arcs.reserve(2 * graph.edges());
  scales.reserve(n);
  for (const Vertex v : vertices) {
    const uint32_t degree = graph.degree(v);
    if (groups.empty() || groups.back().degree != degree || groups.back().kind != kind_of[v]) {
      groups.push_back({0, degree, kind_of[v]});
    }
    scales.push_back(scale_of[v]);
    groups.back().end = scales.size();
    const auto pull_of = [&](double weight) {
      const double exact = -weight / unit / scale_of[v] * kFieldOne;
      return static_cast<int16_t>(exact + std::copysign(0.5, exact));
    };
    if (!graph.linear().empty()) biases.push_back(pull_of(graph.linear(v)));
    for (uint32_t i = 0; i < degree; ++i) {
      const int16_t pull = pull_of(graph.weights(v)[i]);
      arcs.push_back({position_of[graph.neighbors(v)[i]], {pull, pull}});
    }
    // Sums saturate. In a random order they drift straight towards their total; in the order of
    // the ids they might saturate one way and then turn back.
    std::span row = std::span(arcs).last(degree);
    if (degree > kSafeDegree) random.Shuffle(row);
  }
}

}  // namespace kstep
