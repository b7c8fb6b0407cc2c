#include "common/graph/generate.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "common/base/status.h"

namespace kstep {
namespace {

using Edges = std::vector<Edge>;

double LogUniform(double low, double high, Random& random) {
  if (low == high) return low;
  if (low == 0) return high * random.Uniform();
  return random.LogUniform(low, high);
}

// Jumps from one edge to the next, so that a sparse graph costs its edges.
Edges ErdosRenyi(Vertex n, double p, Random& random) {
  Edges edges;
  if (p <= 0) return edges;
  edges.reserve(static_cast<size_t>(0.6 * p * n * n) + 16);
  const double scale = p < 1 ? 1 / std::log1p(-p) : 0;
  uint64_t v = 0;
  for (Vertex u = 0; u + 1 < n;) {
    v += 1 + static_cast<uint64_t>(std::min(std::log(1 - random.Uniform()) * scale, 1e18));
    while (v >= n && u + 1 < n) v -= n - ++u - 1;
    if (u + 1 < n) edges.push_back({u, static_cast<Vertex>(v)});
  }
  return edges;
}

// A ring lattice, mixed by swaps that keep every degree.
Edges Regular(Vertex n, Vertex degree, Random& random) {
  degree = std::min(degree, n - 1);
  degree -= n & degree & 1;
  Edges edges;
  for (Vertex u = 0; u < n; ++u) {
    for (Vertex step = 1; step <= degree / 2; ++step) edges.push_back({u, (u + step) % n});
    if (degree % 2 == 1 && u < n / 2) edges.push_back({u, u + n / 2});
  }
  const auto key = [](Vertex a, Vertex b) {
    return uint64_t{std::min(a, b)} << 32 | std::max(a, b);
  };
  absl::flat_hash_set<uint64_t> present;
  for (const Edge& edge : edges) present.insert(key(edge.u, edge.v));
  for (size_t swap = 0; swap < 8 * edges.size(); ++swap) {
    Edge& a = edges[swap % edges.size()];
    Edge& b = edges[random.Below(edges.size())];
    if (random.Below(2)) std::swap(b.u, b.v);
    if (a.u == b.v || b.u == a.v || present.contains(key(a.u, b.v)) ||
        present.contains(key(b.u, a.v))) {
      continue;
    }
    present.erase(key(a.u, a.v));
    present.erase(key(b.u, b.v));
    std::swap(a.v, b.v);
    present.insert({key(a.u, a.v), key(b.u, b.v)});
  }
  return edges;
}

// From a star, each new vertex links to `links` older ones, chosen in proportion to their degree.
Edges BarabasiAlbert(Vertex n, Vertex links, Random& random) {
  links = std::min(std::max(links, 1u), n - 1);
  Edges edges;
  for (Vertex v = 1; v <= links; ++v) edges.push_back({0, v});
  std::vector<Vertex> linked_by(n);
  for (Vertex v = links + 1; v < n; ++v) {
    const size_t older = edges.size();
    while (edges.size() < older + links) {
      const Edge edge = edges[random.Below(older)];
      const Vertex u = random.Below(2) ? edge.u : edge.v;
      if (std::exchange(linked_by[u], v) != v) edges.push_back({u, v});
    }
  }
  return edges;
}

Edges Torus(Vertex rows, Vertex columns) {
  Edges edges;
  for (Vertex v = 0; v < rows * columns; ++v) {
    edges.push_back({v, v - v % columns + (v + 1) % columns});
    edges.push_back({v, (v + columns) % (rows * columns)});
  }
  return edges;
}

Edges CubicLattice(Vertex side) {
  Edges edges;
  for (Vertex v = 0; v < side * side * side; ++v) {
    for (const Vertex step : {1u, side, side * side})
      edges.push_back({v, v - v % (step * side) + (v + step) % (step * side)});
  }
  return edges;
}

// Points in the unit square, joined when they are close.
Edges Geometric(Vertex n, double degree, Random& random) {
  std::vector<std::pair<double, double>> points(n);
  for (auto& point : points) point = {random.Uniform(), random.Uniform()};
  std::ranges::sort(points);
  const double radius = std::sqrt(degree / (std::numbers::pi * n));
  Edges edges;
  for (Vertex u = 0; u < n; ++u) {
    for (Vertex v = u + 1; v < n && points[v].first - points[u].first < radius; ++v) {
      const double dx = points[v].first - points[u].first;
      const double dy = points[v].second - points[u].second;
      if (dx * dx + dy * dy < radius * radius) edges.push_back({u, v});
    }
  }
  return edges;
}

// In each layer, every new vertex splits a random face in three.
Edges Triangulations(Vertex n, Vertex layers, Random& random) {
  if (n < 3) return ErdosRenyi(n, 1, random);
  Edges edges = {{0, 1}, {0, 2}, {1, 2}};
  std::vector<std::vector<std::array<Vertex, 3>>> faces(std::max(layers, 1u),
                                                        {{0, 1, 2}, {0, 1, 2}});
  std::vector<Vertex> linked_by(n);
  for (Vertex v = 3; v < n; ++v) {
    for (auto& layer : faces) {
      auto& face = layer[random.Below(layer.size())];
      const auto [a, b, c] = face;
      face = {a, b, v};
      layer.insert(layer.end(), {{a, c, v}, {b, c, v}});
      for (const Vertex u : {a, b, c}) {
        if (std::exchange(linked_by[u], v) != v) edges.push_back({u, v});
      }
    }
  }
  return edges;
}

Vertex DrawNodes(const GraphDistribution& distribution, Random& random) {
  const auto [fewest, most] = distribution.nodes;
  return static_cast<Vertex>(fewest == most ? fewest : LogUniform(fewest, most + 1, random));
}

double DrawWeight(Weights weights, Random& random) {
  switch (weights) {
    case Weights::kUnit:
      return 1;
    case Weights::kSigned:
      return random.Below(2) ? 1 : -1;
    case Weights::kUniform:
      return 1 - random.Uniform();
    case Weights::kGaussian:
      return random.Gaussian();
    case Weights::kSkewed:
      return random.Below(7) ? 1 : -1;
    case Weights::kHeavyTailed:
      const double sign = DrawWeight(Weights::kSigned, random);
      return sign * std::exp(1.5 * random.Gaussian());
  }
  return 1;
}

template <typename T>
absl::Status CheckRange(const char* name, const Range<T>& range, T lowest, T highest) {
  if (range.low >= lowest && range.high <= highest) return absl::OkStatus();
  return Invalid("`", name, "` must be from ", lowest, " to ", highest);
}

}  // namespace

absl::Status SetOption(GraphDistribution& distribution, absl::string_view name,
                       absl::string_view text) {
  std::string error;
  const auto parse = [&](auto& field) { return absl::ParseFlag(text, &field, &error); };
  const bool valid = name == "family"    ? parse(distribution.families)
                     : name == "nodes"   ? parse(distribution.nodes)
                     : name == "p"       ? parse(distribution.p)
                     : name == "degree"  ? parse(distribution.degree)
                     : name == "weights" ? parse(distribution.weights)
                                         : parse(distribution.problems);
  return valid ? absl::OkStatus() : Invalid("`", name, "`: ", error);
}

bool UsesOption(const GraphDistribution& distribution, absl::string_view name) {
  if (name == "weights") {
    return std::ranges::any_of(distribution.problems.items,
                               [](ProblemType type) { return type.definition().uses_weights; });
  }
  const auto has_no_graph = [](ProblemType type) { return type.definition().generate != nullptr; };
  if (name != "nodes" && name != "problem" &&
      std::ranges::all_of(distribution.problems.items, has_no_graph))
    return false;
  return std::ranges::any_of(distribution.families.items, [&](Family family) {
    if (name == "p") return family == Family::kErdosRenyi;
    return name != "degree" || (family != Family::kErdosRenyi && family != Family::kTorus &&
                                family != Family::kCubicLattice && family != Family::kComplete);
  });
}

double LargestDegree(const GraphDistribution& distribution, double nodes) {
  for (const ProblemType type : distribution.problems.items) {
    if (type.definition().dense) return nodes;
  }
  double degree = 0;
  for (const Family family : distribution.families.items) {
    degree =
        std::max(degree, family == Family::kErdosRenyi     ? distribution.p.high * nodes
                         : family == Family::kTorus        ? 4
                         : family == Family::kCubicLattice ? 6
                         : family == Family::kComplete     ? nodes
                                                       : std::min(distribution.degree.high, nodes));
  }
  return degree;
}

absl::Status Check(const GraphDistribution& distribution) {
  constexpr int kMaxNodes = 1'000'000, kMaxEdges = 10'000'000;
  constexpr double kMaxDegree = 1000;
  KSTEP_RETURN_IF_ERROR(CheckRange("nodes", distribution.nodes, 1, kMaxNodes));
  KSTEP_RETURN_IF_ERROR(CheckRange("p", distribution.p, 0.0, 1.0));
  KSTEP_RETURN_IF_ERROR(CheckRange("degree", distribution.degree, 1.0, kMaxDegree));
  const double nodes = distribution.nodes.high;
  if (nodes * LargestDegree(distribution, nodes) / 2 <= kMaxEdges) return absl::OkStatus();
  return Invalid("`nodes` with this `p`, `degree` or `problem` passes the limit of ", kMaxEdges,
                 " edges");
}

Graph GenerateGraph(const GraphDistribution& distribution, Random& random) {
  Vertex n = DrawNodes(distribution, random);
  const double degree = LogUniform(distribution.degree.low, distribution.degree.high, random);
  Edges edges;
  switch (random.Pick(distribution.families.items)) {
    case Family::kErdosRenyi:
      edges = ErdosRenyi(n, LogUniform(distribution.p.low, distribution.p.high, random), random);
      break;
    case Family::kRegular:
      edges = Regular(n, std::lround(degree), random);
      break;
    case Family::kBarabasiAlbert:
      edges = BarabasiAlbert(n, std::lround(degree / 2), random);
      break;
    case Family::kGeometric:
      edges = Geometric(n, degree, random);
      break;
    case Family::kTriangulations:
      edges = Triangulations(n, std::lround(degree / 6), random);
      break;
    case Family::kComplete:
      edges = ErdosRenyi(n, 1, random);
      break;
    case Family::kCubicLattice: {
      const Vertex side = std::max<Vertex>(3, std::lround(std::cbrt(n)));
      n = side * side * side;
      edges = CubicLattice(side);
      break;
    }
    case Family::kTorus:
      const Vertex rows = std::max(3u, static_cast<Vertex>(std::sqrt(n)));
      const Vertex columns = std::max(3u, (n + rows - 1) / rows);
      n = rows * columns;
      edges = Torus(rows, columns);
      break;
  }
  const Weights weights = random.Pick(distribution.weights.items);
  for (Edge& edge : edges) edge.weight = DrawWeight(weights, random);
  return {n, edges};
}

Problem GenerateProblem(const GraphDistribution& distribution, Random& random) {
  const std::vector<ProblemType>& types = distribution.problems.items;
  const ProblemType type = types.size() == 1 ? types[0] : random.Pick(types);
  if (const auto generate = type.definition().generate)
    return Problem::Create(generate(DrawNodes(distribution, random), random)).value();
  return type.Pose(GenerateGraph(distribution, random), random).value();
}

}  // namespace kstep
