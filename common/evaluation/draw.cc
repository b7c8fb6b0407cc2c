#include "common/evaluation/draw.h"

#include <bit>
#include <limits>

#include "common/policy/states.h"

namespace kstep {
namespace {

// Finds the vertex with the highest key, in logarithmic time for each key that changes.
class Tournament {
 public:
  template <typename Key>
  Tournament(Vertex vertices, Key key) : leaves_(std::bit_ceil(vertices)), keys_(2 * leaves_, -1) {
    for (Vertex v = 0; v < vertices; ++v) keys_[leaves_ + v] = key(v);
    for (size_t node = leaves_ - 1; node > 0; --node) Play(node);
  }

  void Set(Vertex v, double key) {
    keys_[leaves_ + v] = key;
    for (size_t node = (leaves_ + v) / 2; node > 0; node /= 2) Play(node);
  }

  double highest() const { return keys_[1]; }

  Vertex Winner() const {
    size_t node = 1;
    while (node < leaves_) node = 2 * node + (keys_[2 * node] != keys_[node]);
    return node - leaves_;
  }

 private:
  void Play(size_t node) { keys_[node] = std::max(keys_[2 * node], keys_[2 * node + 1]); }

  size_t leaves_;
  std::vector<double> keys_;
};

Sides Descend(const Graph& graph, Sides sides, uint64_t most_flips, Random& random) {
  Cut cut(graph, std::move(sides));
  const double tolerance = ScaleOf(graph).tolerance();
  const double steepness = random.Below(2);
  // Noise below the tolerance breaks ties, and is all there is to a descent in random order.
  const auto key = [&](Vertex v) {
    const double gain = cut.gains()[v];
    const double keys[] = {-1, steepness * gain + tolerance * random.Uniform()};
    return keys[gain > tolerance];
  };
  Tournament moves(graph.vertices(), key);
  for (uint64_t flips = 0; flips < most_flips && moves.highest() >= 0; ++flips) {
    const Vertex v = moves.Winner();
    cut.Flip(v);
    moves.Set(v, -1);
    for (const Vertex u : graph.neighbors(v)) moves.Set(u, key(u));
  }
  return cut.sides();
}

}  // namespace

Sides DrawSides(const Graph& graph, StateKind kind, Random& random) {
  Sides sides = RandomSides(graph.vertices(), random);
  uint64_t most_flips = std::numeric_limits<uint64_t>::max();
  if (kind == StateKind::kMixed) {
    const double draw = random.Uniform();
    if (draw < 0.55) kind = StateKind::kRandom;
    // A descent takes about a quarter as many flips as there are vertices.
    if (draw > 0.85) most_flips = 1 + random.Below(1 + graph.vertices() / 4);
  }
  if (kind == StateKind::kRandom) return sides;
  return Descend(graph, std::move(sides), most_flips, random);
}

std::shared_ptr<const Graph> GraphSource::Draw(Random& random) const {
  if (!own.empty() && random.Uniform() < own_share) return random.Pick(own);
  return std::make_shared<const Graph>(GenerateGraph(distribution, random));
}

}  // namespace kstep
