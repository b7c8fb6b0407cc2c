#include "common/policy/states.h"

#include "common/graph/cut.h"

namespace kstep {
namespace {

void FinishState(States& states, uint32_t steps_left, WeightScale scale) {
  states.starts.push_back(states.rows());
  states.steps_left.push_back(steps_left);
  states.scales.push_back(scale);
}

}  // namespace

void States::Add(const Problem& problem, std::span<const uint8_t> sides,
                 std::span<const Vertex> frozen, int steps) {
  const Graph& graph = problem.graph();
  constexpr Vertex kFrozen = ~Vertex{0};
  std::vector<Vertex> row_of(graph.vertices());
  for (const Vertex v : frozen) row_of[v] = kFrozen;
  Vertex free = 0;
  for (Vertex& row : row_of) row = row == kFrozen ? kFrozen : free++;

  size_t edge = neighbors.size();
  neighbors.resize(edge + 2 * graph.edges());
  couplings.resize(neighbors.size());
  for (Vertex v = 0; v < graph.vertices(); ++v) {
    if (row_of[v] == kFrozen) continue;
    const auto others = graph.neighbors(v);
    const auto weights = graph.weights(v);
    double gain = Coupling(graph.linear(v), sides[v], 0);
    for (size_t i = 0; i < others.size(); ++i) {
      neighbors[edge] = row_of[others[i]];
      couplings[edge] = Coupling(weights[i], sides[v], sides[others[i]]);
      gain += couplings[edge];
      edge += neighbors[edge] != kFrozen;
    }
    gains.push_back(gain);
    offsets.push_back(edge);
  }
  neighbors.resize(edge);
  couplings.resize(edge);
  FinishState(*this, steps, ScaleOf(problem));
}

void States::Add(const States& from, size_t state) {
  const uint32_t first = from.starts[state], end = from.starts[state + 1];
  const uint32_t first_edge = from.offsets[first], end_edge = from.offsets[end];
  for (uint32_t row = first; row < end; ++row) {
    offsets.push_back(neighbors.size() + from.offsets[row + 1] - first_edge);
  }
  gains.insert(gains.end(), from.gains.begin() + first, from.gains.begin() + end);
  neighbors.insert(neighbors.end(), from.neighbors.begin() + first_edge,
                   from.neighbors.begin() + end_edge);
  couplings.insert(couplings.end(), from.couplings.begin() + first_edge,
                   from.couplings.begin() + end_edge);
  FinishState(*this, from.steps_left[state], from.scales[state]);
}

void States::AddAfterFlip(const States& from, size_t state, uint32_t move) {
  const uint32_t first = from.starts[state];
  for (uint32_t row = first; row < from.starts[state + 1]; ++row) {
    if (row == first + move) continue;
    double gain = from.gains[row];
    for (uint32_t edge = from.offsets[row]; edge < from.offsets[row + 1]; ++edge) {
      const Vertex other = from.neighbors[edge];
      if (other == move) {
        gain -= 2 * from.couplings[edge];
      } else {
        neighbors.push_back(other - (other > move));
        couplings.push_back(from.couplings[edge]);
      }
    }
    gains.push_back(gain);
    offsets.push_back(neighbors.size());
  }
  FinishState(*this, from.steps_left[state] - 1, from.scales[state]);
}

void States::Clear() {
  starts.resize(1);
  steps_left.clear();
  scales.clear();
  gains.clear();
  offsets.resize(1);
  neighbors.clear();
  couplings.clear();
}

}  // namespace kstep
