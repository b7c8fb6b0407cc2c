#include "common/walk/equality.h"

#include <algorithm>
#include <cmath>

#include "common/graph/random.h"
#include "common/walk/fields.h"

namespace kstep {
namespace {

constexpr Vertex kFewestVariables = 8;
constexpr double kNearlyAllPairs = 0.9;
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

// The root mean square over all pairs.
double RelativeError(const Graph& graph, const std::vector<double>& loads) {
  const double pairs = graph.vertices() * (graph.vertices() - 1.0) / 2;
  double squares = pairs - graph.edges();
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    const double error = PairCost(weight) / (loads[u] * loads[v]) - 1;
    squares += error * error;
  });
  return std::sqrt(squares / pairs);
}

}  // namespace

std::optional<Equality> FindEquality(const Graph& graph) {
  const Vertex n = graph.vertices();
  if (n < kFewestVariables || graph.edges() < kNearlyAllPairs * n * (n - 1) / 2) return {};
  Random random({0});
  std::vector<double> loads(n), estimates(kTriangles);
  for (Vertex v = 0; v < n; ++v) {
    // In any triangle, load(v)² = cost(v, a) cost(v, b) / cost(a, b).
    for (double& square : estimates) {
      const Vertex step = 1 + random.Below(n - 2);
      const Vertex a = (v + step) % n, b = (v + step + 1 + random.Below(n - 1 - step)) % n;
      const double across = Cost(graph, a, b);
      square = across > 0 ? Cost(graph, v, a) / across * Cost(graph, v, b) : 0;
    }
    loads[v] = std::sqrt(Median(estimates));
    if (!std::isnormal(loads[v])) return {};
  }
  const double error = RelativeError(graph, loads);
  if (!(error < kLargestError)) return {};
  const double typical = Median(loads);
  const auto alike = [&](double load) {
    return load < kAlike * typical && typical < kAlike * load;
  };
  if (std::vector<double> equal(n, typical);
      std::ranges::all_of(loads, alike) && RelativeError(graph, equal) < 2 * error) {
    loads = std::move(equal);
  }
  // The penalty adds capacity · load − load² / 2 to a bare field. Any capacity splits the value
  // exactly into a penalty and a rest; this one leaves the median variable with no bare field.
  std::vector<double> capacities = BareFields(graph);
  for (Vertex v = 0; v < n; ++v) capacities[v] = capacities[v] / loads[v] + loads[v] / 2;
  return Equality{std::move(loads), Median(std::move(capacities))};
}

}  // namespace kstep
