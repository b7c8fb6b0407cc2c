#include "common/solve/merge.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "common/graph/descend.h"
#include "common/graph/edges.h"
#include "common/solve/annealing.h"
#include "common/solve/reduce.h"

namespace kstep {
namespace {

constexpr int kGroup = 8;  // Parents mixed in at once. More make more and smaller pieces.
// The pieces are annealed only if they keep at most this share of the edges, so that the recursion
// costs little.
constexpr double kShrink = 0.25;
constexpr int64_t kInnerSweeps = 64;
constexpr int kInnerMixes = 3;
constexpr int kEasyVertices = 50;  // Annealing alone solves a graph this small.

// Parents that differ on more of the edges than this are not worth a closer look.
constexpr double kMostDisputed = 0.65;

// Only strong edges hold a piece together. Otherwise, where faint couplings reach far, distant
// clusters that happen to move together in the parents could never be flipped apart.
class Strength {
 public:
  explicit Strength(const Graph& graph) : least_(graph.vertices()) {
    constexpr double kOfLargest = 0.1;  // Of the weights at one of its ends.
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      for (const double weight : graph.weights(v)) {
        least_[v] = std::max(least_[v], kOfLargest * std::abs(weight));
      }
    }
  }

  bool IsStrong(Vertex u, Vertex v, double weight) const {
    return std::abs(weight) >= std::min(least_[u], least_[v]);
  }

 private:
  std::vector<double> least_;
};

double DisputedShare(const Graph& graph, const Strength& strength,
                     std::span<const uint32_t> marks) {
  size_t disputed = 0, strong = 0;
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    const auto neighbors = graph.neighbors(v);
    for (size_t i = 0; i < neighbors.size(); ++i) {
      const bool counts = strength.IsStrong(neighbors[i], v, graph.weights(v)[i]);
      strong += counts;
      disputed += counts & (marks[neighbors[i]] != marks[v]);
    }
  }
  return static_cast<double>(disputed) / std::max<size_t>(strong, 1);
}

// Several parents that make few pieces have clusters in common, however many edges they dispute.
bool HaveFewMarks(std::span<const uint32_t> marks) {
  constexpr size_t kFew = (1 << kGroup) / 8;
  absl::flat_hash_set<uint32_t> seen;
  uint32_t parents = 0;
  for (const uint32_t mark : marks) {
    parents |= mark;
    if (seen.insert(mark).second && seen.size() > kFew) return false;
  }
  return std::popcount(parents) >= kGroup - 1;
}

struct Pieces {
  std::vector<Vertex> of;  // For each vertex, its piece.
  Graph graph;             // Cutting it gains what flipping one side's pieces gains.
};

// A vertex's mark tells in which parents it is on the other side than in `base`.
Pieces FindPieces(const Graph& graph, const Strength& strength, const Sides& base,
                  std::span<const uint32_t> marks) {
  constexpr Vertex kNone = ~Vertex{0};
  std::vector<Vertex> of(graph.vertices(), kNone), queue(graph.vertices() + 1);
  std::vector<Edge> edges;
  Vertex pieces = 0;
  for (Vertex seed = 0; seed < graph.vertices(); ++seed) {
    if (of[seed] != kNone) continue;
    of[queue[0] = seed] = pieces;
    for (size_t next = 0, end = 1; next < end; ++next) {
      const Vertex v = queue[next];
      const auto neighbors = graph.neighbors(v);
      for (size_t i = 0; i < neighbors.size(); ++i) {
        const Vertex u = neighbors[i], piece = of[u];
        // Whether a neighbour joins cannot be foreseen, so no branch depends on it.
        const bool strong = strength.IsStrong(u, v, graph.weights(v)[i]);
        const bool joins = (piece == kNone) & (marks[u] == marks[v]) & strong;
        queue[end] = u;
        end += joins;
        of[u] = piece - joins * (kNone - pieces);
        if (piece < pieces) {
          edges.push_back({piece, pieces, Coupling(graph.weights(v)[i], base[u], base[v])});
        }
      }
    }
    ++pieces;
  }
  std::vector<double> linear(graph.linear().empty() ? 0 : pieces);
  for (Vertex v = 0; v < graph.linear().size(); ++v)
    linear[of[v]] += Coupling(graph.linear(v), base[v], 0);
  return {std::move(of), SumEdges(pieces, std::move(edges), std::move(linear))};
}

// Improves `best` by flipping pieces. If there are too many to anneal it returns false, unless told
// to `insist`: then they just descend.
bool Mix(const Graph& graph, const Strength& strength, std::span<const uint32_t> marks, bool insist,
         const Budget& budget, Random& random, ScoredCut& best) {
  if (!insist && !HaveFewMarks(marks) && DisputedShare(graph, strength, marks) > kMostDisputed)
    return false;
  const Pieces pieces = FindPieces(graph, strength, best.sides, marks);
  const Reduction<double> reduction(pieces.graph);
  const Graph& core = reduction.core();
  ScoredCut flips = {Sides(core.vertices()), 0};
  const bool small = core.edges() <= kShrink * graph.edges();
  if (!small && !insist) return false;
  if (core.edges() > 0 && small) {
    Budget inner = budget;
    inner.max_steps = kNoStepLimit;
    inner.pass_seconds *= static_cast<double>(core.edges()) / graph.edges();
    const SweepGraph swept(core, Kernel::kWeighted);
    Annealing annealing(swept);
    const Population population = RunReplicas(swept, annealing, {kInnerSweeps}, inner, random);
    Merge(core, population, core.vertices() < kEasyVertices ? 0 : kInnerMixes, inner, random,
          flips);
  }
  Descend(core, flips.sides);
  const Sides flipped = reduction.Expand(flips.sides);
  // Taking equal cuts too lets the answer drift along a plateau.
  const double gain = CutValue(pieces.graph, flipped);
  if (gain >= 0) {
    for (Vertex v = 0; v < graph.vertices(); ++v) best.sides[v] ^= flipped[pieces.of[v]];
    best.cut += gain;
  }
  return true;
}

}  // namespace

void Merge(const Graph& graph, const Population& population, int mixes, const Budget& budget,
           Random& random, ScoredCut& best) {
  const auto ranking = population.Ranking();
  std::vector<uint32_t> words = population.sides, marks(graph.vertices());
  // The better of the two is the base, and the other takes the first replica's place. If it is
  // worse than every one of several replicas, it would only break up the pieces.
  const int skipped = population.size > 1 && best.cut < population.cuts[ranking.back()];
  if (const int first = ranking[0]; population.cuts[first] > best.cut) {
    for (Vertex v = 0; v < graph.vertices(); ++v) {
      const uint32_t differs = ((words[v] >> first) & 1) ^ best.sides[v];
      best.sides[v] ^= differs;
      words[v] ^= differs << first;
    }
    best.cut = population.cuts[first];
  }
  const int parents = population.size;
  if (mixes == 0) return;
  const Strength strength(graph);
  int group = kGroup;
  for (int next = skipped; next < parents && mixes > 0 && budget.HasTimeFor(kMixPasses);) {
    group = std::min(group, parents - next);
    uint32_t chosen = 0;
    for (int i = 0; i < group; ++i) chosen |= uint32_t{1} << ranking[next + i];
    for (Vertex v = 0; v < graph.vertices(); ++v) marks[v] = (words[v] ^ -best.sides[v]) & chosen;
    const double before = best.cut;
    if (Mix(graph, strength, marks, /*insist=*/group == 1, budget, random, best)) {
      next += group;
      mixes -= best.cut == before;
    } else {
      group /= 2;
    }
  }
}

void Merge(const Graph& graph, std::span<const ScoredCut> others, const Budget& budget,
           Random& random, ScoredCut& best) {
  Population population = {.sides = std::vector<uint32_t>(graph.vertices()),
                           .size = static_cast<int>(others.size())};
  for (size_t r = 0; r < others.size(); ++r) {
    population.cuts[r] = others[r].cut;
    for (Vertex v = 0; v < graph.vertices(); ++v)
      population.sides[v] |= uint32_t{others[r].sides[v]} << r;
  }
  Merge(graph, population, 1, budget, random, best);
}

}  // namespace kstep
