#include "common/walk/equality.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "common/graph/random.h"
#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr Vertex kFewestVariables = 8;
constexpr int kTriangles = 15;         // From which each load is estimated.
constexpr double kAlike = 1.3;         // Loads within this ratio of their median may be a count's.
constexpr double kLargestError = 0.3;  // The root mean square of the costs' relative errors.

double Cost(const Graph& graph, Vertex u, Vertex v) {
  const auto neighbors = graph.neighbors(u);
  const auto at = std::ranges::lower_bound(neighbors, v);
  return at != neighbors.end() && *at == v ? PairCost(graph.weights(u)[at - neighbors.begin()]) : 0;
}

double Median(std::vector<double> values) {
  const auto middle = values.begin() + values.size() / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The root mean square over the pairs of variables that have loads.
double RelativeError(const Graph& graph, const std::vector<double>& loads) {
  const auto loaded = static_cast<double>(loads.size() - std::ranges::count(loads, 0));
  const double pairs = loaded * (loaded - 1) / 2;
  double squares = pairs;  // A pair with no edge has the error −1.
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    if (loads[u] == 0 || loads[v] == 0) return;
    const double error = PairCost(weight) / (loads[u] * loads[v]) - 1;
    squares += error * error - 1;
  });
  return std::sqrt(std::max(squares, 0.0) / pairs);
}

// In any triangle, load(v)² = cost(v, a) cost(v, b) / cost(a, b). A load's sign is that of its cost
// with one chosen member. Returns nothing if a member's load is not found.
std::vector<double> EstimateLoads(const Graph& graph, std::span<const Vertex> members) {
  Random random({0});
  const size_t count = members.size();
  std::vector<double> loads(graph.vertices()), estimates(kTriangles);
  for (size_t i = 0; i < count; ++i) {
    const Vertex v = members[i];
    for (double& square : estimates) {
      const size_t step = 1 + random.Below(count - 2), further = 1 + random.Below(count - 1 - step);
      const Vertex a = members[(i + step) % count], b = members[(i + step + further) % count];
      const double across = Cost(graph, a, b);
      square = across != 0 ? Cost(graph, v, a) / across * Cost(graph, v, b) : 0;
    }
    loads[v] = std::sqrt(Median(estimates));
    if (!std::isnormal(loads[v])) return {};
  }
  const Vertex heaviest = std::ranges::max_element(loads) - loads.begin();
  double lean = 0;
  for (const Vertex v : members) {
    if (Cost(graph, heaviest, v) < 0) loads[v] = -loads[v];
    lean += std::copysign(1, loads[v]);
  }
  for (const Vertex v : members) loads[v] *= lean < 0 ? -1 : 1;
  return loads;
}

}  // namespace

std::optional<Equality> FindEquality(const Graph& graph) {
  const Vertex n = graph.vertices();
  // The members are coupled to one another, and so to more than half of all variables.
  std::vector<Vertex> members;
  for (Vertex v = 0; v < n; ++v) {
    if (2 * graph.degree(v) >= n) members.push_back(v);
  }
  if (members.size() < std::max(kFewestVariables, n / 2)) return {};
  std::vector<double> loads = EstimateLoads(graph, members);
  const double error = loads.empty() ? 1 : RelativeError(graph, loads);
  if (!(error < kLargestError)) return {};

  std::vector<double> values(members.size());
  const auto median_of = [&](auto value) {
    std::ranges::transform(members, values.begin(), value);
    return Median(values);
  };
  const double typical = median_of([&](Vertex v) { return std::abs(loads[v]); });
  std::vector<double> equal(n);
  for (const Vertex v : members) equal[v] = std::copysign(typical, loads[v]);
  const auto alike = [&](Vertex v) {
    return std::max(loads[v] / equal[v], equal[v] / loads[v]) < kAlike;
  };
  if (std::ranges::all_of(members, alike) && RelativeError(graph, equal) <= 2 * error)
    loads = equal;
  // The penalty adds capacity · load − load² / 2 to a bare field. Any capacity splits the value
  // exactly into a penalty and a rest; this one leaves the median member with no bare field.
  const std::vector<double> bare = BareFields(graph);
  const double capacity = median_of([&](Vertex v) { return bare[v] / loads[v] + loads[v] / 2; });
  return Equality{std::move(loads), capacity};
}

}  // namespace kstep
